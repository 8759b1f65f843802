import { once } from 'node:events';
import { execa } from 'execa';
import { asRoot } from '../support/docker.ts';

/** All of these lie in two network namespaces of the test's own, from which no route leads out. */
export const PLACES = {
  host: '192.168.77.1',
  hostPublic: '198.51.100.1',
  nas: '192.168.77.2',
  publicNeighbour: '198.51.100.2',
  behindRouter: '10.9.9.9',
  carrier: '100.64.0.9',
  linkLocal: '169.254.7.7',
  internet: '203.0.113.9',
};

// HTTP on two ports, where /endless never finishes, and a resolver to which every name is the "internet".
const SERVER = `
  for (const port of [8080, 8081]) {
    require('node:http').createServer((request, reply) => {
      if (request.url !== '/endless') return reply.end('hello');
      setInterval(() => reply.write('.'), 20);
    }).listen(port);
  }
  const dns = require('node:dgram').createSocket('udp4').on('message', (query, from) => {
    const question = query.subarray(12, query.indexOf(0, 12) + 5);
    const isA = question.at(-3) === 1;
    const record = isA ? [192, 12, 0, 1, 0, 1, 0, 0, 0, 1, 0, 4, ${PLACES.internet.split('.')}] : [];
    const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, Number(isA), 0, 0, 0, 0];
    dns.send(Buffer.from([...header, ...question, ...record]), from.port, from.address);
  });
  dns.bind(Number(process.argv[1]), () => console.log('ready'));
  process.stdin.on('end', () => process.exit()).resume();`;

/** Gives an engine's namespace a home network, a router and an internet. The result takes them away again. */
export async function buildNeighbourhood(
  engine: string,
  { resolverOnHost = true } = {},
): Promise<() => Promise<void>> {
  const outside = `${engine}-out`;
  const { host, hostPublic, nas, publicNeighbour, ...beyond } = PLACES;
  const script = [
    `ip netns add ${outside}`,
    `ip -n ${engine} link add lan type veth peer name lan netns ${outside}`,
    ...[host, hostPublic].map((address) => `ip -n ${engine} address add ${address}/24 dev lan`),
    ...[nas, publicNeighbour].map((address) => `ip -n ${outside} address add ${address}/24 dev lan`),
    ...Object.values(beyond).map((address) => `ip -n ${outside} address add ${address}/32 dev lo`),
    ...[engine, outside].flatMap((name) => ['lo', 'lan'].map((link) => `ip -n ${name} link set ${link} up`)),
    `ip -n ${engine} route add default via ${nas}`,
  ];
  await execa(...asRoot(['sh', '-ec', script.join('\n')]));
  const dnsPort = (name: string): string => (name === outside || resolverOnHost ? '53' : '0');
  const servers = [engine, outside].map((name) =>
    execa(...asRoot(['nsenter', `--net=/run/netns/${name}`, process.execPath, '-e', SERVER, dnsPort(name)]), {
      reject: false,
    }),
  );
  await Promise.all(servers.map(({ stdout }) => once(stdout, 'data')));
  return async () => {
    for (const { stdin } of servers) stdin.end();
    await Promise.all(servers);
    await execa(...asRoot(['ip', 'netns', 'delete', outside]));
  };
}

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allowListSchema, formatAllowance, includes, parseAllowance } from '../../src/core/address-rules.ts';
import { covers, reachOf } from '../../src/core/reach.ts';
import { parseInfo } from '../../src/engine/inspect.ts';
import { chooseSandbox, parseSandbox } from '../../src/policy/sandbox.ts';
import { isLocalName, permittedAddresses, surroundingsOf } from '../../src/tools/fetch/destination.ts';

const around = surroundingsOf({
  eth0: [
    { address: '198.51.100.7', cidr: '198.51.100.7/24' },
    { address: '2001:db8:1:2::7', cidr: '2001:db8:1:2::7/128' },
  ],
  tun0: [{ address: '203.0.113.200', cidr: '203.0.113.200/1' }],
  berth0123456789: [{ address: '172.18.0.1', cidr: '172.18.0.1/16' }],
});
const permitted = (addresses, reach = reachOf('internet'), local = false) =>
  permittedAddresses({ addresses, port: 80, local }, reach, around);

test.each(
  `0.0.0.0 10.1.2.3 100.64.0.1 100.127.255.255 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1 172.31.255.255 192.168.1.1
  198.18.0.1 224.0.0.251 255.255.255.255 :: ::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::ffff:7f00:1
  ::a00:1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1::1 2001:0:1::1
  198.51.100.7 198.51.100.8 ::ffff:198.51.100.7 2001:db8:1:2::99 203.0.113.200`.split(/\s+/),
)('%s is closed to internet, alone or beside a public address, and open to full', (address) => {
  expect([permitted([address]), permitted(['203.0.113.9', address])]).toEqual([[], []]);
  expect(permitted([address], reachOf('full'))).toEqual([address]);
});

test.each('203.0.113.9 100.128.0.1 172.32.0.1 223.255.255.1 2001:db8:9::1 64:ff9b::cb00:7109'.split(' '))(
  '%s is open to internet, and closed to none',
  (address) => expect([permitted([address]), permitted([address], reachOf('none'))]).toEqual([[address], []]),
);

test("an allow-list goes by port, leaves out a device's other addresses, and never opens a member's container", () => {
  const reach = reachOf('internet', ['192.168.1.0/24:80', '10.0.0.1:445', '172.16.0.0/12']);
  expect(permitted(['fe80::1', '192.168.1.9'], reach, true)).toEqual(['192.168.1.9']);
  expect(permitted(['10.0.0.1'], reach)).toEqual([]);
  expect(permitted(['203.0.113.9'], reach, true)).toEqual([]);
  for (const each of [reach, reachOf('full')]) expect(permitted(['172.18.0.5'], each)).toEqual([]);
});

test('local names are known in any spelling', () => {
  const local = ['localhost', 'LOCALHOST.', 'a.localhost', 'nas', 'nas.local', 'x.internal.', 'x.home.arpa'];
  expect([...local, 'example.com', 'local.example.com', 'notlocal.example'].filter(isLocalName)).toEqual(
    local,
  );
});

test('entries get one spelling', () => {
  const given = [
    ' 192.168.1.20 ',
    '192.168.1.77/24:631',
    '10.0.0.1/32',
    'FD00:0::20',
    '[fd00::21/64]:445',
    '0.0.0.0/0',
  ];
  expect(allowListSchema.parse(given)).toEqual([
    '192.168.1.20',
    '192.168.1.0/24:631',
    '10.0.0.1',
    'fd00::20',
    '[fd00::/64]:445',
    '0.0.0.0/0',
  ]);
});

test.each([
  '',
  'nas.local',
  '10.1',
  '010.0.0.1',
  '10.0.0.256',
  '10.0.0.1/33',
  '10.0.0.1:0',
  '10.0.0.1:65536',
  '10.0.0.1 accept',
  '10.0.0.1\n}',
  'fd00::/129',
])('%j is no entry', (entry) =>
  expect(allowListSchema.safeParse([entry]).error?.message).toContain('expected an address'),
);

const entry = fc
  .tuple(
    fc.constantFrom('10.0.0.1', '10.0.0.130', '10.0.1.1', '10.1.0.1'),
    fc.constantFrom(8, 16, 24, 25, 32),
    fc.constantFrom('', ':80', ':81'),
  )
  .map(([address, bits, port]) => formatAllowance(parseAllowance(`${address}/${bits}${port}`)));
const reach = fc
  .tuple(fc.constantFrom('internet', 'internet', 'full', 'none'), fc.array(entry, { maxLength: 3 }))
  .map((parts) => reachOf(...parts));

test('a change that is no revocation closes no address', () => {
  fc.assert(
    fc.property(reach, reach, entry, (before, after, some) => {
      const parsed = parseAllowance(some);
      expect([formatAllowance(parsed), includes(parsed, parsed), covers(before, before)]).toEqual([
        some,
        true,
        true,
      ]);
      const addresses = [String(parsed.base)];
      if (covers(after, before))
        expect(permitted(addresses, after).length).toBeGreaterThanOrEqual(
          permitted(addresses, before).length,
        );
    }),
    { numRuns: 1000 },
  );
});

test('a call can tighten the sandbox of its agent, and cannot loosen it', () => {
  const agent = parseSandbox('Scope: agent, workspace: RO', 'test');
  const choose = (call) => () => chooseSandbox(agent, parseSandbox(call, 'test'));
  expect(choose('on')()).toEqual({ scope: 'agent', workspace: 'ro' });
  expect(choose('workspace=none; scope=conversation')()).toEqual({
    scope: 'conversation',
    workspace: 'none',
  });
  for (const call of ['off', 'workspace=rw', 'scope=shared']) expect(choose(call)).toThrow('not for more');
  for (const call of ['', 'ro', 'workspace=ro, workspace=rw'])
    expect(choose(call)).toThrow('expected on, off');
  expect([chooseSandbox(undefined), chooseSandbox(false, {})]).toEqual([
    undefined,
    { scope: 'conversation', workspace: 'none' },
  ]);
});

test.each([
  [{ OperatingSystem: 'Docker Desktop' }, 'desktop'],
  [{ SecurityOptions: ['name=seccomp,profile=builtin', 'name=rootless'] }, 'rootless'],
  [{ SecurityOptions: ['name=userns'] }, 'remapped'],
  [{ SecurityOptions: null }, 'ordinary'],
])('an engine that says %j is %s', (fields, kind) => {
  const info = { ServerVersion: '1', NCPU: 1, MemoryLimit: true, CpuCfsQuota: true, PidsLimit: true };
  expect(parseInfo(JSON.stringify({ ...info, ...fields })).kind).toBe(kind);
});

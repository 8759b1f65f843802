import { once } from 'node:events';
import { type AddressInfo, createServer, isIPv4 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { reachOf } from '../../core/reach.ts';
import type { Computer } from '../computer.ts';
import type { Gap } from '../network/firewall.ts';
import { bridgeName, networkName } from '../network/names.ts';
import { failure, ok, type Verdict, warning } from './findings.ts';
import { shell } from './trial.ts';

const FIX =
  'use a rootful engine on Linux with nftables, or give the network mode none to those who must be kept in.';
const NEIGHBOUR_PORT = 7420;
// The kernel accepts for it, so it need only stay.
const LISTEN = `python3 -IS -c 'import os, socket, time
server = socket.create_server(("", ${NEIGHBOUR_PORT}))
if not os.fork(): time.sleep(60)' >/dev/null 2>&1 && hostname -i`;

/** For a computer with the network mode `internet` and no allow-list. */
export async function tryInternet(computer: Computer): Promise<Verdict> {
  const gap = await computer.host.networks.guard();
  if (gap) return judgeGap(gap);
  const reached = await reachesDaemon(computer);
  if (reached) return failure('The rules are loaded, yet a container reached the host.', FIX);
  if (reached === false) return ok('Enforced: a container was refused a port on the host.');
  return ok("The rules are loaded. They were not tried, since Berth is not on the engine's network.");
}

export function judgeGap({ summary, cause }: Gap): Verdict {
  return warning([summary, cause].filter(Boolean).join('\n'), FIX);
}

/** For two computers on one network. */
export async function tryApart(computer: Computer, neighbour: Computer): Promise<Verdict> {
  const address = (await shell(neighbour, LISTEN)).output.split(' ').find(isIPv4);
  // Or a port that was never open would pass for one that is closed to others.
  if (!address || !(await connects(neighbour, address, NEIGHBOUR_PORT)))
    throw new Error('A trial container could not open a port of its own.');
  if (!(await connects(computer, address, NEIGHBOUR_PORT)))
    return ok("A container could not reach another's open port.");
  return failure(
    "A container reached another's open port.",
    'run `sudo modprobe br_netfilter`, make sure that the engine does not run with iptables off, and restart it.',
  );
}

/** Tries a port that the daemon opens for the purpose, on its side of the bridge. Undefined if it has none. */
async function reachesDaemon(computer: Computer): Promise<boolean | undefined> {
  const { installation, podman } = computer.host.site;
  const bridge = bridgeName(networkName(installation, reachOf('internet'), podman ? computer.id : undefined));
  const address = networkInterfaces()[bridge]?.find(({ family }) => family === 'IPv4')?.address;
  if (!address) return undefined;
  const server = createServer((socket) => socket.destroy()).listen(0, address);
  try {
    await once(server, 'listening');
    return await connects(computer, address, (server.address() as AddressInfo).port);
  } finally {
    server.close();
  }
}

async function connects(computer: Computer, address: string, port: number): Promise<boolean> {
  const script = `import socket; s = socket.socket(); s.settimeout(1); print(s.connect_ex(("${address}", ${port})))`;
  const { code, output, complaint } = await shell(computer, `python3 -IS -c '${script}'`);
  if (code !== 0) throw new Error(`A trial container could not try a port. ${complaint}`);
  return output === '0';
}

import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { reachOf } from '../../core/reach.ts';
import { Commands } from '../commands.ts';
import type { Computer } from '../computer.ts';
import { bridgeName, networkName } from '../network/names.ts';
import type { Finding } from './findings.ts';

const FIX =
  'use a rootful engine on Linux with nftables, or give the network mode none to those who must be kept in.';
// curl's codes for "could not connect" and "timed out".
const KEPT_OUT: unknown[] = [7, 28];

/** For a computer with the network mode `internet` and no allow-list. */
export async function tryNetwork(computer: Computer): Promise<Finding[]> {
  return [
    { name: 'network internet', ...(await tryInternet(computer)) },
    {
      name: 'network full',
      state: 'ok',
      detail: 'The engine keeps containers apart; nothing else is closed.',
    },
    {
      name: 'network none',
      state: 'ok',
      detail: 'Enforced by the engine: such a container has no interface.',
    },
  ];
}

async function tryInternet(computer: Computer): Promise<Omit<Finding, 'name'>> {
  const gap = await computer.host.networks.guard();
  if (gap) return { state: 'warning', detail: [gap.summary, gap.cause].filter(Boolean).join('\n'), fix: FIX };
  const reached = await reachesDaemon(computer);
  if (reached)
    return { state: 'failure', detail: 'The rules are loaded, yet a container reached the host.', fix: FIX };
  if (reached === false)
    return { state: 'ok', detail: 'Enforced: a container was refused a port on the host.' };
  return {
    state: 'ok',
    detail: "The rules are loaded. They were not tried, since Berth is not on the engine's network.",
  };
}

/** Tries a port that the daemon opens for the purpose, on its side of the bridge. Undefined if it has none. */
async function reachesDaemon(computer: Computer): Promise<boolean | undefined> {
  const bridge = bridgeName(networkName(computer.host.site.installation, reachOf('internet')));
  const address = networkInterfaces()[bridge]?.find(({ family }) => family === 'IPv4')?.address;
  if (!address) return undefined;
  const server = createServer((socket) => socket.destroy()).listen(0, address);
  try {
    await once(server, 'listening');
    const { port } = server.address() as AddressInfo;
    const command = `curl --silent --noproxy '*' --connect-timeout 3 http://${address}:${port}/`;
    const { exit_code } = await new Commands(computer).run({ command, timeout: 10 });
    return !KEPT_OUT.includes(exit_code);
  } finally {
    server.close();
  }
}

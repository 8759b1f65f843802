import type { Person } from './model.ts';
import type { Fault } from './plan.ts';
import { argumentsOf, childrenOf } from './processes.ts';
import type { Rig } from './rig.ts';
import { until } from './until.ts';

interface Strike {
  /** Resolves only once the fault has really happened. */
  cause(rig: Rig, victim: Person): unknown;
  /** What an operator would do. Everything else is left to Berth. */
  mend?(rig: Rig): unknown;
}

export const STRIKES: Record<Fault, Strike> = {
  'kill-daemon': { cause: ({ berth }) => berth.stop('SIGKILL'), mend: (rig) => rig.startDaemon() },
  'kill-container': { cause: (rig, victim) => onContainer(rig, victim, 'kill') },
  'remove-container': { cause: (rig, victim) => onContainer(rig, victim, 'rm', '--force') },
  'break-channels': { cause: breakChannels },
  'fill-disk': { cause: (rig) => rig.fillDisk(), mend: (rig) => rig.freeDisk() },
  'restart-engine': { cause: ({ engine }) => engine.stop(), mend: (rig) => rig.startEngine() },
  'kill-engine': { cause: (rig) => rig.killEngine(), mend: (rig) => rig.startEngine() },
};

/** It may be between two containers, if the owner of its project has just been renamed. */
function onContainer({ engine }: Rig, victim: Person, ...verb: string[]): Promise<void> {
  return until('the victim has a container to lose', async () => {
    const { stdout: id } = await engine.docker('ps', '--quiet', `--filter=name=${victim.id}`);
    return id !== '' && Boolean(await engine.docker(...verb, id).catch(() => undefined));
  });
}

/** Kills the daemon's `docker exec` clients. The containers run on. */
async function breakChannels({ berth }: Rig): Promise<void> {
  const children = (): number[] => childrenOf(Number(berth.pid));
  let killed: number[] = [];
  await until('there is a channel to break', () => {
    killed = children().filter((pid) => argumentsOf(pid)[1] === 'exec' && kill(pid));
    return killed.length > 0;
  });
  await until('the channels have ended', () => !children().some((pid) => killed.includes(pid)));
}

function kill(pid: number): boolean {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch {
    return false;
  }
}

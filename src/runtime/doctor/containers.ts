import type { DataFolder } from '../../core/data-folder.ts';
import { explain } from '../../core/errors.ts';
import type { Owner } from '../../core/owner.ts';
import { reachOf } from '../../core/reach.ts';
import type { Mount } from '../../engine/engine.ts';
import type { Computer } from '../computer.ts';
import type { Runtime } from '../runtime.ts';
import { judgeSpace } from './disk.ts';
import { type Finding, failure, runChecks, type Verdict } from './findings.ts';
import { inScratch } from './folder.ts';
import { tryLimits } from './limits.ts';
import { makeSample, mountsFor, tryAttach, tryRoundTrip } from './mounts.ts';
import { tryApart, tryInternet } from './network.ts';
import { shell } from './trial.ts';

/** What this box really does, found by trying it on two containers that belong to nobody. It needs an image. */
export function tryContainers(runtime: Runtime, data: DataFolder, owner: Owner): Promise<Finding[]> {
  return inScratch(data, async (scratch) => {
    const sample = makeSample(scratch, owner);
    const plan = { title: 'doctor', sealed: true, onDemand: true, reach: reachOf('internet'), layOut() {} };
    const trial = (mounts: Mount[]): Computer => runtime.temporary(() => ({ ...plan, mounts }));
    const [computer, neighbour] = [trial(mountsFor(sample)), trial([])];
    try {
      computer.host.networks.doubtFirewall();
      await computer.upkeep.ensure();
      return await runChecks([
        { name: 'engine disk', run: () => checkEngineDisk(computer) },
        { name: 'mounts', run: () => tryRoundTrip(computer, sample) },
        { name: 'limits', run: () => tryLimits(computer) },
        { name: 'live attach', run: () => tryAttach(computer, sample) },
        { name: 'network internet', run: () => tryInternet(computer) },
        { name: 'network apart', run: () => tryApart(computer, neighbour) },
      ]);
    } finally {
      await Promise.all([computer, neighbour].map(({ id }) => runtime.discard(id)));
    }
  }).catch((error: unknown) => [{ name: 'container', ...failedStart(error) }]);
}

function failedStart(error: unknown): Verdict {
  const cause = explain(error).replace(/^The computer could not be started\..*\n/, '');
  const detail = `A trial container did not start. ${cause}`;
  if (/source path does not exist|mounts denied/i.test(cause))
    return failure(
      detail,
      'the engine must see the data folder at the path where Berth does. Use an engine on this machine.',
    );
  if (/address pool/i.test(cause))
    return failure(
      detail,
      "remove networks that nothing uses, or widen default-address-pools in the engine's daemon.json.",
    );
  if (/no space left/i.test(cause))
    return failure(detail, 'free some disk space. `docker system df` shows what the engine holds.');
  return failure(detail, "see the engine's log (`sudo journalctl -u docker`), and restart it.");
}

/** From inside, since the engine's disk may be in a virtual machine, or closed to this account. */
async function checkEngineDisk(computer: Computer): Promise<Verdict> {
  const { code, output, complaint } = await shell(computer, "stat -f -c '%S %a %b %c %d' /");
  if (code !== 0) throw new Error(complaint);
  const [block = 0, free = 0, size = 0, inodes = 0, freeInodes = 0] = output.split(' ').map(Number);
  return judgeSpace(
    { free_bytes: free * block, size_bytes: size * block, free_inodes: inodes > 0 ? freeInodes : null },
    'images and containers',
    '`docker system df` shows what the engine holds. Remove images that nothing uses, or move its data-root.',
  );
}

import { explain } from '../../core/errors.ts';
import { reachOf } from '../../core/reach.ts';
import type { Engine, Mount } from '../../engine/engine.ts';
import { Commands } from '../commands.ts';
import type { Computer } from '../computer.ts';
import type { Images } from '../image/images.ts';
import type { Runtime } from '../runtime.ts';
import { engineFindings, type Finding, silentEngine } from './findings.ts';
import { tryNetwork } from './network.ts';

interface Parts {
  engine: Engine;
  images: Images;
  runtime: Runtime;
  /** Any folder with something in it that everybody may read. */
  sampleFolder: string;
}

/** What this box really does, found by trying it on a container that belongs to nobody. */
export async function examine(parts: Parts): Promise<Finding[]> {
  const findings: Finding[] = [];
  try {
    findings.push(...engineFindings(await parts.engine.info()));
  } catch (error) {
    return [silentEngine(error)];
  }
  const image = await checkImage(parts.images);
  return [...findings, image, ...(image.state === 'failure' ? [] : await tryContainer(parts))];
}

async function checkImage(images: Images): Promise<Finding> {
  if (await images.exists()) return { name: 'image', state: 'ok', detail: `${images.tag} is built.` };
  const previous = await images.previous();
  return {
    name: 'image',
    state: previous ? 'warning' : 'failure',
    detail: `${images.tag} is ${images.building ? 'being built' : 'missing'}.${previous ? ` Computers stay on ${previous}.` : ''}`,
    fix: images.building ? 'wait for the build.' : 'run `berth image build`.',
  };
}

async function tryContainer({ runtime, sampleFolder }: Parts): Promise<Finding[]> {
  const mounts: Mount[] = [];
  const plan = { title: 'doctor', sealed: true, onDemand: true, reach: reachOf('internet'), layOut() {} };
  const computer = runtime.temporary(() => ({ ...plan, mounts: [...mounts] }));
  try {
    computer.host.networks.doubtFirewall();
    await computer.ensure();
    const network = await tryNetwork(computer);
    mounts.push({ source: sampleFolder, target: '/mnt', writable: false });
    return [await tryAttach(computer), ...network];
  } catch (error) {
    return [{ name: 'container', state: 'failure', detail: explain(error) }];
  } finally {
    await runtime.discard(computer.id);
  }
}

async function tryAttach(computer: Computer): Promise<Finding> {
  const name = 'live attach';
  const waits = "A new share reaches the shell only once its user's processes have ended.";
  if (!computer.host.liveAttach) return { name, state: 'ok', detail: `It is turned off. ${waits}` };
  const { action } = await computer.ensure();
  const { stdout } = await new Commands(computer).run({ command: 'ls /mnt', timeout: 10 });
  if (action === 'updated' && stdout.head)
    return { name, state: 'ok', detail: 'A folder was attached to a running container.' };
  return {
    name,
    state: 'warning',
    detail: `It does not work here. ${waits}`,
    fix: "the daemon's log has the cause.",
  };
}

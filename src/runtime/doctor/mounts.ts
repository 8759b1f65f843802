import { chmodSync, chownSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { explain, hasCode } from '../../core/errors.ts';
import { newId } from '../../core/ids.ts';
import { makeOwnedFolder, type Owner } from '../../core/owner.ts';
import type { Mount } from '../../engine/engine.ts';
import type { Computer } from '../computer.ts';
import { runAttachHelper } from '../mounts.ts';
import { failure, ok, type Verdict, warning } from './findings.ts';
import { shell } from './trial.ts';

/** A folder that is made as a home is, with one file in it. */
export interface Sample {
  folder: string;
  token: string;
}

const SAME_PATHS =
  'Berth and the engine must see the data folder at one path. Use an engine on this machine, and with Docker Desktop add the folder to its file sharing.';
const SAME_OWNERS =
  'keep the data folder on a Linux file system, and use an engine that does not shift user ids (userns-remap). With SELinux, `sudo ausearch -m avc` shows a denial.';

export function makeSample(scratch: string, owner: Owner): Sample {
  const sample = { folder: join(scratch, 'sample'), token: newId() };
  makeOwnedFolder(sample.folder, owner);
  const file = join(sample.folder, 'from-host');
  writeFileSync(file, sample.token, { mode: 0o600 });
  if (process.getuid?.() === 0) chownSync(file, owner.uid, owner.gid);
  chmodSync(sample.folder, 0o755);
  return sample;
}

export function mountsFor({ folder }: Sample): Mount[] {
  return [
    { source: folder, target: '/mnt', writable: true },
    { source: folder, target: '/media', writable: false },
  ];
}

export async function tryRoundTrip(computer: Computer, { folder, token }: Sample): Promise<Verdict> {
  const read = await shell(computer, 'cat /mnt/from-host');
  if (read.output !== token) {
    const fix = /permission denied/i.test(read.complaint) ? SAME_OWNERS : SAME_PATHS;
    return failure(`A container could not read what Berth wrote. ${read.complaint}`, fix);
  }
  const wrote = await shell(
    computer,
    'cd /mnt && printf + >> from-host && install -m 640 from-host from-container',
  );
  if (wrote.code !== 0)
    return failure(`A container could not write to its folder. ${wrote.complaint}`, SAME_OWNERS);

  const file = join(folder, 'from-container');
  if (!existsSync(file)) return failure('What a container wrote did not reach the data folder.', SAME_PATHS);
  const [made, home] = [statSync(file), statSync(folder)];
  const mode = (made.mode & 0o777).toString(8);
  if (made.uid !== home.uid || mode !== '640') {
    const detail = `A container's file came out with uid ${made.uid} and mode ${mode}, not ${home.uid} and 640.`;
    return failure(detail, SAME_OWNERS);
  }
  if (readFileSync(file, 'utf8') !== `${token}+`)
    return failure("A container's file came out changed.", SAME_PATHS);
  if ((await shell(computer, 'touch /media/from-host')).code === 0)
    return failure(
      'A container wrote to a read-only mount.',
      'use Docker Engine 20.10 or later, with its own runtime.',
    );
  return ok(`Files went both ways with their owner (uid ${made.uid}) and mode, and read-only held.`);
}

export async function tryAttach(computer: Computer, { folder }: Sample): Promise<Verdict> {
  const waits = "A new share reaches the shell only once its user's processes have ended.";
  if (!computer.host.liveAttach) return ok(`It is turned off. ${waits}`);
  const container = await computer.host.observe(computer.id);
  if (!container) throw new Error('The trial container was removed meanwhile.');
  const refused = (cause: string): Verdict =>
    warning(
      `It does not work here. ${waits}\n${cause}`,
      'it needs Linux 5.2 or later, and an engine that allows --pid=host with SYS_ADMIN. To do without, set `live_attach: false`.',
    );
  try {
    const mount = { source: folder, target: '/srv', writable: false };
    await runAttachHelper(computer, container, [mount], container.image);
  } catch (error) {
    if (hasCode(error, 'engine_unavailable')) throw error;
    return refused(explain(error).split('\n').at(-1) ?? '');
  }
  const { code, complaint } = await shell(computer, 'ls /srv/from-host');
  return code === 0 ? ok('A folder was attached to a running container.') : refused(complaint);
}

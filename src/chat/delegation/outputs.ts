import { clip } from '../../core/clip.ts';
import { LIMITS, MIB } from '../../core/limits.ts';
import { type Existing, existing, type Files } from '../../files/files.ts';
import { walk } from '../../files/walk.ts';
import { childOf, shown } from '../../namespace/paths.ts';
import { OUTPUTS } from '../../namespace/workspace.ts';
import type { Delegated } from '../../tools/delegation.ts';

export interface Outputs {
  accepted: { trail: string[]; file: Existing }[];
  refused: Delegated['refused'];
}

// No hidden file, such as .git or .envrc, and nothing that reads as an option or as other than it is.
const PLAIN_NAME = /^(?![-.~\s])[^\p{C}\p{Zl}\p{Zp}/\\]+(?<!\s)$/u;

/** Sorts what a sandbox has in outputs/. Nothing there is trusted, and no link is followed. */
export async function validateOutputs(sandbox: Files): Promise<Outputs> {
  const outputs: Outputs = { accepted: [], refused: [] };
  const refuse = (name: string, reason: string): void =>
    void outputs.refused.push({ name: clip(name, 200), reason });
  const top = await sandbox.locate(OUTPUTS, { follow: false });
  if (top.stat?.type !== 'directory') {
    refuse('outputs/', 'it is gone, or is no longer a folder');
    return outputs;
  }
  let room = LIMITS.exchangeOutputBytes;
  let seen = 0;
  for await (const { trail, type, path } of walk(top, { enter: (folder) => !faultOf(folder.trail) })) {
    const name = trail.join('/');
    if (++seen > LIMITS.exchangeFiles) {
      refuse(name, `it and all after it are beyond the first ${LIMITS.exchangeFiles} files and folders`);
      break;
    }
    const fault = faultOf(trail);
    if (fault) refuse(name, fault);
    if (fault || type === 'directory') continue;
    const file = existing(await sandbox.locate(path, { follow: false }));
    if (file.stat.type !== 'file' || file.path !== path) refuse(name, 'it is a link or a special file');
    else if (file.stat.size > room)
      refuse(name, `the outputs may have ${LIMITS.exchangeOutputBytes / MIB} MiB in all`);
    else {
      room -= file.stat.size;
      outputs.accepted.push({ trail, file });
    }
  }
  return outputs;
}

/** Why the last name of this path is not taken, if it is not. */
export function faultOf(trail: string[]): string | undefined {
  if (trail.length > LIMITS.exchangeDepth) return `it lies more than ${LIMITS.exchangeDepth} folders deep`;
  return PLAIN_NAME.test(trail.at(-1) ?? '') ? undefined : 'its name is hidden or odd';
}

/** Copies one, with no mode and never over anything. Gives its path. */
export async function handBack(
  { trail, file }: Outputs['accepted'][number],
  sandbox: Files,
  caller: Files,
  folder: string,
): Promise<string> {
  const { path } = await sandbox.read(file, (opened) =>
    // To the size that was judged, though it may have grown.
    caller.write(childOf(folder, ...trail), opened.read(0, file.stat.size), { expect: null }),
  );
  return shown(path);
}

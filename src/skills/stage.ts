import { mkdir } from 'node:fs/promises';
import { BerthError } from '../core/errors.ts';
import { agentOwner } from '../core/owner.ts';
import { at } from '../files/faults.ts';
import { HostBackend } from '../files/host/backend.ts';
import { HOME } from '../namespace/paths.ts';
import type { Item } from './contents.ts';

/** Writes a skill's entries into a new folder of the host. Links come last, so that nothing goes through one. */
export async function stage(folder: string, items: Item[], signal: AbortSignal): Promise<void> {
  await mkdir(folder);
  const backend = new HostBackend({ root: folder, owner: agentOwner(), signal });
  const isLink = ({ type }: Item): number => Number(type === 'symlink');
  for (const item of items.toSorted((a, b) => isLink(a) - isLink(b))) {
    const names = item.path.split('/');
    await at(`${HOME}/${item.path}`, async () => {
      if (item.type === 'directory') await backend.makeFolder(names);
      else if (item.target !== undefined) await backend.makeLink(names, linkText(item));
      else
        await backend.write(names, item.read(), {
          like: { mode: await modeOf(item), modifiedMs: Date.now() },
        });
    });
  }
}

/** Windows and the file tools set no exec bit, and nobody can chmod in a read-only tree. */
async function modeOf(item: Item): Promise<number> {
  if (item.executable) return 0o755;
  for await (const piece of item.read()) return piece.toString('latin1', 0, 2) === '#!' ? 0o755 : 0o644;
  return 0o644;
}

function linkText({ path, target }: Item): string {
  if (target && !target.includes('\0')) return target;
  throw new BerthError('invalid_input', `${JSON.stringify(path)} is a link to nothing. Remove it.`);
}

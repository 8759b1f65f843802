import { LIMITS } from '../core/limits.ts';
import { shown } from '../namespace/paths.ts';
import type { EntryType } from './backend.ts';
import { faultAt } from './faults.ts';
import type { Files } from './files.ts';
import { type Entry, walk } from './walk.ts';

export interface FoundNames {
  entries: { path: string; type: EntryType }[];
  truncated: boolean;
}

/** What lies below a folder and has each of the words in its name, whatever the case and the accents. */
export async function findByName(
  files: Files,
  { path, name, hidden }: { path: string; name: string; hidden: boolean },
): Promise<FoundNames> {
  const start = await files.find(path);
  if (start.stat.type !== 'directory') throw faultAt(start.path, 'ENOTDIR');
  const words = plain(name).split(/\s+/);
  const visible = ({ trail }: Entry): boolean => hidden || !trail.at(-1)?.startsWith('.');
  // The kernel's folders are endless, and hold nobody's files.
  const enter = (folder: Entry): boolean => visible(folder) && !['/proc', '/sys'].includes(folder.path);
  const entries: FoundNames['entries'] = [];
  let scanned = 0;
  for await (const entry of walk(start, { files, enter })) {
    if (++scanned > LIMITS.scannedEntries) return { entries, truncated: true };
    const own = plain(entry.trail.at(-1) ?? '');
    if (!visible(entry) || !words.every((word) => own.includes(word))) continue;
    if (entries.length === LIMITS.foundNames) return { entries, truncated: true };
    entries.push({ path: shown(entry.path), type: entry.type });
  }
  return { entries, truncated: false };
}

function plain(text: string): string {
  return text
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
}

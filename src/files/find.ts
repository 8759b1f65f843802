import { LIMITS } from '../core/limits.ts';
import { shown } from '../namespace/paths.ts';
import type { EntryType } from './backend.ts';
import { faultAt } from './faults.ts';
import type { Files } from './files.ts';
import { Gaps } from './gaps.ts';
import { type Entry, walk } from './walk.ts';

export interface FoundNames {
  entries: { path: string; type: EntryType }[];
  truncated: boolean;
  /** Which folders were passed over, if any. */
  notices?: string[];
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
  const gaps = new Gaps();
  const found = (isCut: boolean): FoundNames => {
    const notices = gaps.notices();
    return notices.length > 0 ? { entries, truncated: true, notices } : { entries, truncated: isCut };
  };
  let scanned = 0;
  for await (const entry of walk(start, { files, enter, missed: gaps.add })) {
    if (++scanned > LIMITS.scannedEntries) return found(true);
    const own = plain(entry.trail.at(-1) ?? '');
    if (!visible(entry) || !words.every((word) => own.includes(word))) continue;
    if (entries.length === LIMITS.foundNames) return found(true);
    entries.push({ path: shown(entry.path), type: entry.type });
  }
  return found(false);
}

function plain(text: string): string {
  return text
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
}

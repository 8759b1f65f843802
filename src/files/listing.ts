import { LIMITS } from '../core/limits.ts';
import { childOf, shown } from '../namespace/paths.ts';
import type { EntryType, Stat } from './backend.ts';
import { at } from './faults.ts';
import type { Files } from './files.ts';
import { Gaps } from './gaps.ts';
import { globMatcher } from './glob.ts';
import { FOLDER_STAT } from './index-backend.ts';
import { type Entry, walk } from './walk.ts';

export interface ListedFile {
  path: string;
  type: EntryType;
  size: number;
  modified_at: string | null;
  writable: boolean;
  /** Of a link: its text. */
  target?: string;
}

export interface FileListing {
  /** Of the path that was asked for. Anything but a folder is listed as its own one entry. */
  type: EntryType;
  entries: ListedFile[];
  truncated: boolean;
  /** Pass it as `cursor` for the next page. */
  next_cursor?: string;
  /** Which folders were passed over, if any. */
  notices?: string[];
}

export interface ListOptions {
  depth: number;
  glob?: string;
  /** A further test, of the path from the folder that is listed. */
  keep?(trail: string, type: EntryType): boolean;
  limit: number;
  cursor?: string;
}

export async function listFiles(files: Files, path: string, options: ListOptions): Promise<FileListing> {
  const start = await files.find(path);
  const { type } = start.stat;
  if (type !== 'directory') return { type, entries: [listed(start, start.stat)], truncated: false };

  const matches = options.glob === undefined ? () => true : globMatcher(options.glob);
  const page: Entry[] = [];
  let last: Entry | undefined;
  let scanned = 0;
  const gaps = new Gaps();
  const listing = async (): Promise<Omit<FileListing, 'truncated'>> => {
    const notices = gaps.notices();
    return { type, entries: await withStats(page), ...(notices.length > 0 && { notices }) };
  };
  // The greatest depth means all, and so what lies deeper still must be told.
  const depth = options.depth < LIMITS.folderDepth ? options.depth : undefined;
  const after = options.cursor?.split('/');
  for await (const entry of walk(start, { files, depth, after, missed: gaps.add })) {
    const trail = entry.trail.join('/');
    const wanted = matches(trail) && options.keep?.(trail, entry.type) !== false;
    if ((wanted && page.length === options.limit) || ++scanned > LIMITS.scannedEntries) {
      return { ...(await listing()), truncated: true, next_cursor: last?.trail.join('/') };
    }
    if (wanted) page.push(entry);
    last = entry;
  }
  return { ...(await listing()), truncated: false };
}

/** Only the page is looked at closely, in one call for each run of entries from one folder. */
async function withStats(page: Entry[]): Promise<ListedFile[]> {
  const runs: [Entry, ...Entry[]][] = [];
  for (const entry of page) {
    const run = runs.at(-1);
    if (run && entry.segments.length > 0 && parentOf(run[0]) === parentOf(entry)) run.push(entry);
    else runs.push([entry]);
  }
  const entries: ListedFile[] = [];
  for (const run of runs) {
    const [{ backend, segments, path }] = run;
    const names = run.flatMap((entry) => entry.segments.slice(-1));
    const stats =
      segments.length === 0
        ? [FOLDER_STAT]
        : await at(path, () => backend.stat(segments.slice(0, -1), names));
    for (const [index, entry] of run.entries()) {
      const stat = stats[index];
      if (stat) entries.push(listed(entry, stat));
    }
  }
  return entries;
}

function parentOf({ area, segments }: Entry): string {
  return segments.length === 0 ? '' : childOf(area.at, ...segments.slice(0, -1));
}

function listed({ path, area }: Pick<Entry, 'path' | 'area'>, stat: Stat): ListedFile {
  const modified = new Date(stat.modifiedMs);
  return {
    path: shown(path),
    type: stat.type,
    size: stat.type === 'file' ? stat.size : 0,
    modified_at: modified.getTime() ? modified.toISOString() : null,
    writable: area.writable,
    target: stat.target,
  };
}

import { BerthError } from '../core/errors.ts';
import { LIMITS, MIB } from '../core/limits.ts';
import type { EntryType } from '../files/backend.ts';
import { at } from '../files/faults.ts';
import { type Place, walk } from '../files/walk.ts';
import { Outline } from './outline.ts';

/** One entry of a skill, wherever that lies. */
export interface Item {
  /** From the skill's folder. */
  path: string;
  type: EntryType;
  size: number;
  executable: boolean;
  /** Of a link: its text. */
  target?: string;
  /** Never more than `size` bytes. */
  read(): AsyncIterable<Buffer>;
}

const LITTER = new Set(['.git', '.DS_Store', '__MACOSX', '__pycache__']);

/** What tools leave behind, and no skill needs. */
export function isLitter(names: string[]): boolean {
  return names.some((name) => LITTER.has(name));
}

/** Collects a skill's entries, and refuses as soon as one passes a limit. */
export async function checkContents(entries: AsyncIterable<Item> | Iterable<Item>): Promise<Item[]> {
  const items: Item[] = [];
  const outline = new Outline();
  const used = { files: 0, bytes: 0 };
  for await (const item of entries) {
    items.push(item);
    outline.add(item.path, item.target);
    if (item.type !== 'directory') used.files++;
    used.bytes += item.size;
    if (Math.max(used.files, outline.size - used.files) > LIMITS.skillFiles) {
      const advice = 'Leave out node_modules and the like, and declare packages under deps:.';
      throw new BerthError(
        'too_large',
        `The skill has over ${LIMITS.skillFiles} files or folders. ${advice}`,
      );
    }
    if (used.bytes > LIMITS.skillBytes) throw tooLarge();
    if (item.type === 'other') throw refusal(item, 'is a pipe, a socket or a device. Remove it.');
  }
  const stray = items.find(({ path, target }) => target !== undefined && !outline.staysInside(path));
  if (stray) throw refusal(stray, 'is a link that leaves the skill, or loops. Put a copy in its place.');
  return items;
}

function tooLarge(): BerthError {
  const limit = `${LIMITS.skillBytes / MIB} MiB`;
  return new BerthError(
    'too_large',
    `The skill is over ${limit}. Keep large data in the home or a shared folder.`,
  );
}

export async function* itemsIn(folder: Place): AsyncGenerator<Item> {
  for await (const entry of walk(folder, { enter: ({ trail }) => !isLitter(trail) })) {
    if (isLitter(entry.trail)) continue;
    const stat = (await at(entry.path, () => entry.backend.probe(entry.segments)))?.stat;
    if (!stat) continue;
    const size = stat.type === 'file' ? stat.size : 0;
    yield {
      path: entry.trail.join('/'),
      type: stat.type,
      size,
      executable: (stat.mode & 0o100) !== 0,
      target: stat.target,
      read: () => readStart(entry, size),
    };
  }
}

export async function* readStart(file: Place, bytes: number): AsyncGenerator<Buffer> {
  const opened = await at(file.path, () => file.backend.open(file.segments));
  try {
    yield* opened.read(0, Math.min(bytes, opened.stat.size));
  } finally {
    await opened.close();
  }
}

function refusal({ path }: Item, what: string): BerthError {
  return new BerthError('invalid_input', `${JSON.stringify(path)} ${what}`);
}

import { z } from 'zod';
import type { EntryType, Stat } from '../../files/backend.ts';

/** A file, a folder or a link in a snapshot. */
export interface SavedEntry extends Omit<Stat, 'version' | 'target'> {
  /** From the top of its snapshot. Each byte of a name that is not UTF-8 reads as U+FFFD. */
  segments: string[];
}

const TYPES: Record<string, EntryType> = { file: 'file', dir: 'directory', symlink: 'symlink' };

const nodeSchema = z.object({
  message_type: z.literal('node'),
  path: z.string(),
  type: z.string(),
  size: z.number().default(0),
  mode: z.number().default(0),
  mtime: z.string(),
});

export function parseEntry(message: unknown): SavedEntry | undefined {
  const node = nodeSchema.safeParse(message).data;
  return (
    node && {
      segments: node.path.split('/').slice(2),
      type: TYPES[node.type] ?? 'other',
      size: node.size,
      // Go has its own numbers for the bits above these.
      mode: node.mode & 0o777,
      modifiedMs: Date.parse(node.mtime),
    }
  );
}

/** The pattern that matches this path, and if a name in it is not UTF-8, its look-alikes too. */
export function patternFor(segments: string[]): string {
  const names = segments.map((name) => name.replace(/[\\*?[\]]/g, '\\$&').replaceAll('\ufffd', '?'));
  return `/${names.join('/')}`;
}

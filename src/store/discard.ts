import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { DataFolder } from '../core/data-folder.ts';

/** Moves the folder of a deleted user, folder or project to the trash, with a note of what it was. */
export function discard(data: DataFolder, folder: string, about: { kind: string; name: string }): void {
  if (!existsSync(folder)) return;
  const place = join(data.trash, `${about.kind}-${basename(folder)}`);
  mkdirSync(data.trash, { recursive: true });
  renameSync(folder, place);
  const note = { ...about, deleted_at: new Date().toISOString() };
  writeFileSync(join(place, 'deleted.json'), `${JSON.stringify(note)}\n`);
}

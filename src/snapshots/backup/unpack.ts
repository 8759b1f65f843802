import { existsSync, mkdirSync } from 'node:fs';
import type { DataFolder } from '../../core/data-folder.ts';
import { BerthError, hasCode } from '../../core/errors.ts';
import { Keyring } from '../../secrets/keyring.ts';
import { type KeySource, keySource } from '../../secrets/master-key.ts';
import { type Database, openDatabase } from '../../store/database.ts';
import { SYSTEM_MIGRATIONS } from '../../store/system-schema.ts';
import { progressOf, type Work } from '../job.ts';
import type { Part } from '../parts.ts';
import type { Archive } from '../restic/archive.ts';
import type { Chosen } from './choose.ts';

/** A backup on its way into a folder that is laid out like a data folder. */
export interface Unpacking extends Chosen, Work {
  archive: Archive;
  into: DataFolder;
}

/** Gives the backup's system.db, migrated to this version. With `only`, the box's skills and tools stay behind. */
export async function unpackRecords(
  { archive, closing, into, signal, report }: Unpacking,
  only?: string[],
): Promise<Database> {
  report({ message: 'Reading the records' });
  mkdirSync(into.root, { recursive: true });
  await archive.extract({ snapshot: closing, only, into: into.root, owners: 'kept', signal });
  if (!existsSync(into.systemDatabase))
    throw new BerthError('verification_failed', 'That backup has no records. Try an older one.');
  return openDatabase(into.systemDatabase, SYSTEM_MIGRATIONS);
}

/** Gives a note for each part that the backup lacks. */
export async function unpackParts(
  { archive, closing, snapshotOf, into, signal, report }: Unpacking,
  parts: Part[],
): Promise<string[]> {
  const notes = [];
  for (const [index, { name, title }] of parts.entries()) {
    const [kind, id = ''] = name.split(':');
    if (!/^[0-9a-z]+$/.test(id))
      throw new BerthError('verification_failed', 'The records of that backup are damaged.');
    const folder = kind === 'user' ? into.user(id) : into.space(id);
    const snapshot = snapshotOf(name);
    mkdirSync(folder, { recursive: true });
    if (!snapshot) notes.push(`The backup lacks ${title}, which is now empty.`);
    else if (snapshot.round !== closing.round)
      notes.push(`The backup has ${title} only as of ${snapshot.taken_at}.`);
    else if (closing.incomplete?.includes(name))
      notes.push(
        `The backup lacks files of ${title} that could not be read then. An older one may have them.`,
      );
    if (!snapshot) continue;
    const step = { message: `Restoring ${title}`, step: index + 1, steps: parts.length };
    report(step);
    await archive.extract({
      snapshot,
      into: folder,
      owners: 'kept',
      signal,
      onProgress: (...bytes) => report(progressOf(step, ...bytes)),
    });
  }
  return notes;
}

/**
 * Puts the backup's data keys under this box's master key, as a rotation would, so that key never has to change.
 * Call the returned function at the end, since the master key may be rotated while files are copied.
 */
export function adoptKeys(db: Database, into: DataFolder, own: KeySource): () => void {
  const known = [...(keySource(undefined, into.masterKeyFile).read() ?? []), ...(own.read() ?? [])];
  function adopt(): void {
    const mine = own.read();
    try {
      new Keyring(db, { name: own.name, read: () => mine && [...mine, ...known] });
    } catch (error) {
      if (!hasCode(error, 'conflict')) throw error;
      throw new BerthError(
        'conflict',
        'That box kept its master key outside its data folder, so the backup does not have it. Nothing was changed. ' +
          'Restore into an empty data folder, with that key in BERTH_MASTER_KEY.',
      );
    }
  }
  adopt();
  return adopt;
}

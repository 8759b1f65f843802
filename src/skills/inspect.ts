import { buffer } from 'node:stream/consumers';
import { BerthError } from '../core/errors.ts';
import { KIB } from '../core/limits.ts';
import { at } from '../files/faults.ts';
import { inside, type Place } from '../files/walk.ts';
import { readStart } from './contents.ts';
import { MANIFEST_BYTES, manifestAmong, parseManifest } from './manifest.ts';
import { type Found, SOURCE_FILE, type Source, sourceSchema } from './skill.ts';

/**
 * Reads the skill in a folder. Whatever is wrong with it becomes its `problem`, so that it is still listed.
 * `reach` gives the folder, or a file in it, with any link followed as far as that tree allows.
 */
export async function inspect(
  id: string,
  reach: (...names: string[]) => Promise<Place>,
  check?: (folder: Place) => Promise<unknown>,
): Promise<Found> {
  const found = unread(id);
  try {
    const folder = await reach();
    const names = (await at(folder.path, () => folder.backend.list(folder.segments))).map(({ name }) => name);
    const file = manifestAmong(names);
    if (!file) throw new BerthError('invalid_input', 'The folder has no SKILL.md.');
    Object.assign(found, { file }, parseManifest(await buffer(readStart(await reach(file), MANIFEST_BYTES))));
    if (names.includes(SOURCE_FILE)) found.source = await readSource(inside(folder, SOURCE_FILE));
    await check?.(folder);
    return found;
  } catch (error) {
    if (!(error instanceof BerthError) || error.code === 'cancelled') throw error;
    return { ...found, problem: error.message };
  }
}

export function unread(id: string): Found {
  const manifest = { name: '', description: '', deps: null, hints: [], excludeDeps: [] };
  return { ...manifest, id, file: 'SKILL.md', problem: null, source: null };
}

/** Another product may use a file of this name in its own way. */
async function readSource(file: Place): Promise<Source | null> {
  try {
    return sourceSchema.parse(JSON.parse(String(await buffer(readStart(file, 8 * KIB)))));
  } catch {
    return null;
  }
}

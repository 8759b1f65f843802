import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export type FileSet = Record<string, Buffer | string>;

/** The files directly inside a folder that ships with the package. */
export function readFileSet(folder: string): FileSet {
  const names = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => entry.name);
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name))]));
}

/** A short hash of named contents, whatever their order. */
export function digest(files: FileSet): string {
  const hash = createHash('sha256');
  for (const [name, content] of Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1))) {
    hash.update(`${name}\0${Buffer.byteLength(content)}\0`).update(content);
  }
  return hash.digest('hex').slice(0, 12);
}

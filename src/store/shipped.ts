import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FileSet } from '../core/digest.ts';

/** Makes a folder hold exactly these files. It keeps its inode, since running containers have it mounted. */
export function publish(folder: string, files: FileSet): void {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(`${folder}.new`, content);
    renameSync(`${folder}.new`, join(folder, name));
  }
  for (const name of readdirSync(folder)) {
    if (!Object.hasOwn(files, name)) rmSync(join(folder, name), { recursive: true });
  }
}

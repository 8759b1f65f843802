import * as fs from 'node:fs';
import { join } from 'node:path';
import type { FileSet } from '../core/digest.ts';

/** What Python leaves beside a script that was run from a clone. */
const BYTECODE = '__pycache__';

/** Makes a folder hold exactly these files. It keeps its inode, since running containers have it mounted. */
export function publish(folder: string, files: FileSet): void {
  prepare(folder, Object.keys(files));
  for (const [name, content] of Object.entries(files)) {
    put(join(folder, name), Buffer.from(content), false, `${folder}.new`);
  }
}

/** The same for a whole tree of files, whose scripts stay executable. */
export function publishTree(folder: string, source: string, staging = `${folder}.new`): void {
  const names = fs.readdirSync(source).filter((name) => name !== BYTECODE);
  prepare(folder, names);
  for (const name of names) {
    const [from, to] = [join(source, name), join(folder, name)];
    const stats = fs.statSync(from);
    if (stats.isDirectory()) publishTree(to, from, staging);
    else put(to, fs.readFileSync(from), isExecutable(stats), staging);
  }
}

function prepare(folder: string, kept: string[]): void {
  if (fs.statSync(folder, { throwIfNoEntry: false })?.isFile()) fs.rmSync(folder);
  fs.mkdirSync(folder, { recursive: true });
  for (const name of fs.readdirSync(folder)) {
    if (!kept.includes(name)) fs.rmSync(join(folder, name), { recursive: true });
  }
}

/** Leaves a file that is already right alone, and never shows a reader half of a new one. */
function put(path: string, content: Buffer, executable: boolean, staging: string): void {
  const old = fs.lstatSync(path, { throwIfNoEntry: false });
  if (old?.isFile() && isExecutable(old) === executable && content.equals(fs.readFileSync(path))) return;
  if (old?.isDirectory()) fs.rmSync(path, { recursive: true });
  fs.writeFileSync(staging, content);
  fs.chmodSync(staging, executable ? 0o755 : 0o644);
  fs.renameSync(staging, path);
}

function isExecutable(stats: fs.Stats): boolean {
  return (stats.mode & 0o100) !== 0;
}

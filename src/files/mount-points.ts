import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { DataFolder } from '../core/data-folder.ts';
import { makeOwnedFolder, type Owner } from '../core/owner.ts';
import { type Bind, CLOSED_ROOTS } from '../namespace/layout.ts';
import { HOME, isWithin, segmentsOf } from '../namespace/paths.ts';
import { README } from '../namespace/router.ts';
import { SIGNPOSTS } from '../namespace/signposts.ts';

// As Debian has them, parents first.
const LOCAL_FOLDERS =
  '. bin etc games include lib lib/node_modules libexec sbin share share/ca-certificates share/man src'.split(
    ' ',
  );

export function makeUserFolders(data: DataFolder, userId: string, owner: Owner): void {
  makeOwnedFolder(data.home(userId), owner);
  mkdirSync(data.skills(userId), { recursive: true });
  if (!existsSync(data.installs(userId))) makeUsrLocal(data.installs(userId), owner);
}

/**
 * Makes a user's mount points exactly those of these binds: one inside a read-only mount must exist beforehand.
 * Removing one that a running container uses detaches that mount.
 */
export function layOutMountPoints(data: DataFolder, userId: string, binds: Bind[]): void {
  const below = (folder: string): string[][] =>
    binds
      .filter(({ target }) => target !== folder && isWithin(target, folder))
      .map(({ target }) => segmentsOf(target.slice(folder.length)));

  // A sandbox with a home of its own must leave nothing in the user's.
  const inHome = binds.some(({ target }) => target === HOME) ? below(HOME) : [];
  // Nothing in a container can replace these with links, since they are mount points whenever it runs.
  for (const [name = ''] of inHome) mkdirSync(join(data.home(userId), name), { recursive: true });
  for (const root of CLOSED_ROOTS) {
    const folder = binds.find(({ target }) => target === `${HOME}/${root}`)?.source;
    if (!folder) continue;
    match(folder, below(`${HOME}/${root}`));
    const readme = join(folder, README);
    // Only if it differs, so that a computer can wake on a full disk.
    if (!existsSync(readme) || readFileSync(readme, 'utf8') !== SIGNPOSTS[root])
      writeFileSync(readme, SIGNPOSTS[root]);
  }
}

/** Made aside and never touched again, since a container can put links anywhere in it. */
function makeUsrLocal(folder: string, owner: Owner): void {
  const aside = `${folder}.new`;
  rmSync(aside, { recursive: true, force: true });
  for (const name of LOCAL_FOLDERS) makeOwnedFolder(join(aside, name), owner);
  symlinkSync('share/man', join(aside, 'man'));
  renameSync(aside, folder);
}

function match(folder: string, paths: string[][]): void {
  mkdirSync(folder, { recursive: true });
  const wanted = new Set(paths.flatMap((path) => path.slice(0, 1)));
  const present = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  for (const name of new Set([...wanted, ...present.map((entry) => entry.name)])) {
    const child = join(folder, name);
    match(
      child,
      paths.filter(([first]) => first === name).map((path) => path.slice(1)),
    );
    if (!wanted.has(name)) rmdirSync(child);
  }
}

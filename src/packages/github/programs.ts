import { chmod, mkdir, readdir, stat, symlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { BerthError } from '../../core/errors.ts';
import { repositoryOf, type Target } from './choose.ts';
import { inspectElf } from './elf.ts';
import { commandName } from './platform.ts';
import { COMMAND } from './records.ts';

const LIBRARY = /\.(?:so(?:\.\d+)*|node|debug|dbg|o)$/;

/**
 * Links the programs in a version's `files/` from its `bin/`, and gives their names. Only those nearest the top
 * are commands, since deeper ones are a program's own helpers.
 */
export async function linkPrograms(folder: string, target: Target, asset: string): Promise<string[]> {
  const programs: string[] = [];
  let problem = 'it holds no Linux program (scripts do not count)';
  for await (const path of filesBelow(folder, 'files')) {
    const elf = LIBRARY.test(path) ? undefined : await inspectElf(join(folder, path), target.architecture);
    if (elf?.problem) problem = `${JSON.stringify(basename(path))} ${elf.problem}`;
    else if (elf) programs.push(path);
  }

  const top = Math.min(...programs.map(depthOf));
  const commands = new Map<string, string>();
  for (const path of programs.sort()) {
    // ZIP files often lose the mode.
    await chmod(join(folder, path), 0o755);
    const command = commandName(basename(path), repositoryOf(target.name));
    if (depthOf(path) === top && COMMAND.test(command) && !commands.has(command)) commands.set(command, path);
  }
  if (commands.size === 0) {
    throw new BerthError(
      'verification_failed',
      `${asset} cannot be used: ${problem}. Try another tag, or system:.`,
    );
  }

  await mkdir(join(folder, 'bin'));
  for (const [command, path] of commands) await symlink(join('..', path), join(folder, 'bin', command));
  return [...commands.keys()].sort();
}

/** Includes links to files, and never enters a link to a folder. */
async function* filesBelow(root: string, folder: string): AsyncGenerator<string> {
  for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* filesBelow(root, path);
    else if (entry.isFile() || (await stat(join(root, path)).catch(() => undefined))?.isFile()) yield path;
  }
}

function depthOf(path: string): number {
  return path.split('/').length - Number(basename(dirname(path)) === 'bin');
}

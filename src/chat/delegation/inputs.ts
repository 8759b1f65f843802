import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { BerthError } from '../../core/errors.ts';
import { LIMITS, MIB } from '../../core/limits.ts';
import type { Existing, Files } from '../../files/files.ts';
import { walk } from '../../files/walk.ts';
import { quoted } from '../../namespace/paths.ts';

/** Copies the caller's files and folders into a new host folder that no container has yet. Gives their names there. */
export async function copyInputs(files: Files, paths: string[], folder: string): Promise<string[]> {
  const chosen = await gather(files, paths);
  let room = LIMITS.exchangeInputBytes;
  await mkdir(folder, { recursive: true });
  for (const [name, file] of chosen) {
    await files.read(file, async (opened) => {
      room -= opened.stat.size;
      if (room < 0) throw tooMuch(`${LIMITS.exchangeInputBytes / MIB} MiB`);
      const copy = join(folder, name);
      await mkdir(dirname(copy), { recursive: true });
      await pipeline(opened.read(0, opened.stat.size), createWriteStream(copy, { flags: 'wx' }), {
        signal: files.signal,
      });
    });
  }
  return [...chosen.keys()];
}

async function gather(files: Files, paths: string[]): Promise<Map<string, Existing>> {
  const chosen = new Map<string, Existing>();
  const tops = new Set<string>();
  let seen = 0;
  const add = (names: string[], file?: Existing): void => {
    if (++seen > LIMITS.exchangeFiles) throw tooMuch(`${LIMITS.exchangeFiles} files and folders`);
    // A container's own listing is not to be trusted with a path on the host.
    if (names.some((name) => /^\.{0,2}$|[/\0]/.test(name)))
      throw new BerthError(
        'invalid_input',
        `inputs: ${JSON.stringify(names.join('/'))} cannot be copied under that name`,
      );
    if (file) chosen.set(names.join('/'), file);
  };
  // All are located before any is read, so that one approval covers them.
  for (const path of paths) await files.locate(path);
  for (const path of new Set(paths)) {
    const top = await files.find(path);
    const name = posix.basename(path);
    if (tops.has(name))
      throw new BerthError(
        'invalid_input',
        `inputs: two are named ${JSON.stringify(name)}. Give the folders that hold them, or rename one.`,
      );
    tops.add(name);
    add([name], top.stat.type === 'directory' ? undefined : top);
    if (top.stat.type !== 'directory') continue;
    for await (const entry of walk(top, { files })) {
      // A link in a folder is not followed: whoever made it did not choose what is handed over.
      const file = entry.type === 'file' ? await files.find(entry.path, { follow: false }) : undefined;
      if (file && file.path !== entry.path)
        throw new BerthError('conflict', `${quoted(entry.path)} changed meanwhile. Try again.`);
      add([name, ...entry.trail], file);
    }
  }
  return chosen;
}

function tooMuch(limit: string): BerthError {
  return new BerthError(
    'too_large',
    `inputs: at most ${limit}. Give only what the task needs, or an archive.`,
  );
}

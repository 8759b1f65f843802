import { realpathSync } from 'node:fs';
import { execa } from 'execa';

/** What a copy of this Node needs beside it, as names and files. The C library goes with the loader, so it stays. */
export async function nodeLibraries(): Promise<{ name: string; file: string }[]> {
  const { stdout } = await execa('ldd', [process.execPath]);
  return [...stdout.matchAll(/(\S+) => (\S+)/g)]
    .map(([, name = '', file = '']) => ({ name, file: realpathSync(file) }))
    .filter(({ name }) => !/^lib(c|m|dl|rt|pthread)\.so/.test(name));
}

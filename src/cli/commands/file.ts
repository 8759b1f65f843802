import { createReadStream, createWriteStream } from 'node:fs';
import { open, rm, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { ApiError } from '../../client/index.ts';
import { BerthError } from '../../core/errors.ts';
import { connectAsUser, userOption } from '../connect.ts';
import { printable, show } from '../output.ts';

export function addFileCommands(program: Command): void {
  const file = program
    .command('file')
    .description("copy files to and from a person's namespace, without waking their computer")
    .addOption(userOption());

  file
    .command('put <file> [path]')
    .description('upload a file, or standard input with -; a path that ends in / is a folder')
    .option('-f, --force', 'replace what is there')
    .action(async (local: string, to: string | undefined, { force }: { force?: boolean }) => {
      const path = to === undefined || /(^~|\/)$/.test(to) ? join(to ?? '.', basename(local)) : to;
      if (local !== '-' && (await stat(local)).isDirectory()) {
        throw new BerthError(
          'invalid_input',
          `${local} is a folder. Use: tar c <folder> | berth exec -- tar x`,
        );
      }
      const body = local === '-' ? process.stdin : createReadStream(local);
      const result = await connectAsUser(file)
        .files.upload(path, body, { headers: force ? {} : { 'if-none-match': '*' } })
        .catch((error: unknown) => {
          if (!(error instanceof ApiError && error.code === 'precondition_failed')) throw error;
          throw new BerthError('conflict', `${path} exists. Add --force to replace it.`);
        });
      show(file, result, `Wrote ${printable(result.path)} (${result.size} bytes).`);
    });

  file
    .command('get <path> [file]')
    .description('download to a new file, or to standard output with -')
    .option('--zip', 'the path is a folder')
    .action(async (path: string, to: string | undefined, { zip }: { zip?: boolean }) => {
      const { body } = await connectAsUser(file).files[zip ? 'zip' : 'download'](path);
      const bytes = body ?? Readable.from([]);
      if (to === '-') return pipeline(bytes, process.stdout);

      const name = `${basename(path).replace(/^~$/, 'home')}${zip ? '.zip' : ''}`;
      const isFolder = to === undefined || (await stat(to).catch(() => undefined))?.isDirectory();
      const local = isFolder ? join(to ?? '.', name) : to;
      await save(bytes, local);
      show(file, { file: local }, `Wrote ${printable(local)}.`);
    });
}

/** Never replaces a file, and leaves no part of one behind. */
async function save(bytes: AsyncIterable<Uint8Array>, local: string): Promise<void> {
  const fd = await open(local, 'wx');
  try {
    await pipeline(bytes, createWriteStream(local, { fd }));
  } catch (error) {
    await rm(local, { force: true });
    throw error;
  }
}

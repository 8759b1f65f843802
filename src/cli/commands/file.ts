import { createReadStream, createWriteStream } from 'node:fs';
import { open, rm, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { ApiError, type Client } from '../../client/index.ts';
import { BerthError, systemCode } from '../../core/errors.ts';
import { connectAsUser, userOption } from '../connect.ts';
import { printable, show } from '../output.ts';

export function addFileCommands(program: Command): void {
  const file = program
    .command('file')
    .description("copy files to and from a person's namespace, without waking their computer")
    .addOption(userOption());

  file
    .command('put <file> [path]')
    .description('upload a file, or standard input with -; a folder, or a path that ends in /, means into it')
    .option('-f, --force', 'replace what is there')
    .action(async (local: string, to: string | undefined, { force }: { force?: boolean }) => {
      const client = connectAsUser(file);
      if (local !== '-') await requireFile(local);
      const path = await destination(client, local, to ?? '~');
      const body = local === '-' ? process.stdin : createReadStream(local);
      const result = await client.files
        .upload(path, body, { headers: force ? {} : { 'if-none-match': '*' } })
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
      const client = connectAsUser(file);
      if (!zip && (await isFolder(client, path)))
        throw new BerthError('invalid_input', `${path} is a folder. Add --zip to download it.`);
      const { body } = await client.files[zip ? 'zip' : 'download'](path);
      const bytes = body ?? Readable.from([]);
      if (to === '-') return pipeline(bytes, process.stdout);

      const name = `${basename(path).replace(/^~$/, 'home')}${zip ? '.zip' : ''}`;
      const into = to === undefined || (await stat(to).catch(() => undefined))?.isDirectory();
      const local = into ? join(to ?? '.', name) : to;
      await save(bytes, local);
      show(file, { file: local }, `Wrote ${printable(local)}.`);
    });
}

export async function requireFile(local: string): Promise<void> {
  const found = await stat(local).catch((error: unknown) => {
    throw systemCode(error) === 'ENOENT' ? new BerthError('not_found', `${local} does not exist.`) : error;
  });
  if (found.isDirectory())
    throw new BerthError('invalid_input', `${local} is a folder. Use: tar c <folder> | berth exec -- tar x`);
}

/** As with `cp`, a folder means "into". */
async function destination(client: Client, local: string, to: string): Promise<string> {
  if (!to.endsWith('/') && !(await isFolder(client, to))) return to;
  if (local === '-')
    throw new BerthError('invalid_input', 'Standard input has no name. Give the path of a file.');
  return join(to, basename(local));
}

/** Any failure is left for the transfer itself to report. */
async function isFolder(client: Client, path: string): Promise<boolean> {
  const listing = await client.tools.call('list_files', { path, limit: 1 }).catch(() => undefined);
  return listing?.data.type === 'directory';
}

/** Never replaces a file, and leaves no part of one behind. */
async function save(bytes: AsyncIterable<Uint8Array>, local: string): Promise<void> {
  const fd = await open(local, 'wx').catch((error: unknown) => {
    if (systemCode(error) !== 'EEXIST') throw error;
    throw new BerthError(
      'conflict',
      `${local} exists, and is never replaced. Name another file after the path.`,
    );
  });
  try {
    await pipeline(bytes, createWriteStream(local, { fd }));
  } catch (error) {
    await rm(local, { force: true });
    throw error;
  }
}

import { createReadStream } from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { ReadableStream } from 'node:stream/web';
import { createGunzip } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import xz from 'xz-decompress';
import yauzl from 'yauzl';
import { BerthError, systemCode } from '../../core/errors.ts';
import { bytesOf, modeOf, typeOf } from '../../core/zip-entry.ts';
import { stemOf } from './assets.ts';
import { checkUnpackedSize, TreeWriter } from './tree.ts';

const DISK_FAULTS = ['ENOSPC', 'EDQUOT', 'EIO', 'EROFS', 'EACCES', 'EMFILE'];

/** Unpacks a download into a new folder. Its format is judged by its content, since names mislead. */
export async function unpack(
  file: string,
  asset: string,
  folder: string,
  signal: AbortSignal,
): Promise<void> {
  const tree = new TreeWriter(folder);
  try {
    const plain = await decompress(file, signal);
    const start = await startOf(plain);
    if (start.startsWith('PK\x03\x04')) await readZip(plain, tree, signal);
    else if (start.startsWith('ustar', 257)) await readTar(plain, tree, signal);
    else {
      tree.file(stemOf(asset), 0o755);
      for await (const chunk of createReadStream(plain, { signal })) tree.write(chunk);
    }
    tree.finish();
  } catch (cause) {
    if (cause instanceof BerthError || DISK_FAULTS.includes(systemCode(cause) ?? '')) throw cause;
    const message = `${asset} is damaged, or packed in a way that Berth cannot read. Try another tag.`;
    throw new BerthError('verification_failed', message, { cause });
  } finally {
    tree.close();
  }
}

async function startOf(path: string): Promise<string> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(512)).finally(() => file.close());
  return buffer.toString('latin1');
}

async function decompress(file: string, signal: AbortSignal): Promise<string> {
  const start = await startOf(file);
  const isGzip = start.startsWith('\x1f\x8b');
  if (!isGzip && !start.startsWith('\xfd7zXZ\0')) return file;

  async function* bounded(): AsyncGenerator<Uint8Array> {
    const source = createReadStream(file);
    let bytes = 0;
    try {
      // A failure of either stream surfaces in the loop, which leaves the callback nothing to do.
      const chunks = isGzip
        ? pipeline(source, createGunzip(), () => undefined)
        : new xz.XzReadableStream(ReadableStream.from(source));
      for await (const chunk of chunks) {
        signal.throwIfAborted();
        bytes += chunk.length;
        checkUnpackedSize(bytes);
        yield chunk;
      }
    } finally {
      source.destroy();
    }
  }
  await writeFile(`${file}.plain`, bounded());
  return `${file}.plain`;
}

/** With every entry flowing and no listener for errors, the parser works and throws inside `write`. */
async function readTar(file: string, tree: TreeWriter, signal: AbortSignal): Promise<void> {
  function onReadEntry(entry: ReadEntry): void {
    const { type, path, linkpath = '', mode = 0 } = entry;
    if (type === 'Directory') tree.folder(path);
    else if (type === 'SymbolicLink') tree.link(path, linkpath, 'symbolic');
    else if (type === 'Link') tree.link(path, linkpath, 'hard');
    else if (['File', 'OldFile', 'ContiguousFile'].includes(type)) {
      tree.file(path, mode);
      entry.on('data', (chunk) => tree.write(chunk));
    }
    entry.resume();
  }
  const parser = new Parser({ strict: true, onReadEntry });
  for await (const chunk of createReadStream(file, { signal })) parser.write(chunk);
  parser.end();
}

async function readZip(file: string, tree: TreeWriter, signal: AbortSignal): Promise<void> {
  const zip = await yauzl.openPromise(file);
  try {
    for await (const entry of zip.eachEntry()) {
      signal.throwIfAborted();
      const type = typeOf(entry);
      if (type === 'directory') tree.folder(entry.fileName);
      else if (type === 'symlink') tree.link(entry.fileName, await text(bytesOf(zip, entry)), 'symbolic');
      else {
        tree.file(entry.fileName, modeOf(entry));
        for await (const chunk of bytesOf(zip, entry)) tree.write(chunk);
      }
    }
  } finally {
    zip.close();
  }
}

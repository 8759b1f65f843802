import * as fs from 'node:fs';
import { promisify } from 'node:util';

type Maybe<T> = T | Promise<T>;

/** The calls that cost microseconds on a local disk. */
export interface SystemCalls {
  open(path: fs.PathLike, flags: number, mode?: number): Maybe<number>;
  close(fd: number): Maybe<void>;
  fstat(fd: number, options: { bigint: true }): Maybe<fs.BigIntStats>;
  lstat(path: fs.PathLike, options: { bigint: true }): Maybe<fs.BigIntStats>;
  readlink(path: fs.PathLike, encoding: 'buffer'): Maybe<Buffer>;
  mkdir(path: fs.PathLike, mode: number): Maybe<unknown>;
  rename(from: fs.PathLike, to: fs.PathLike): Maybe<void>;
  /** Latin-1 keeps the bytes of a name that is not UTF-8. */
  opendir(path: string): Maybe<{ read(): Maybe<fs.Dirent | null>; close(): Maybe<void> }>;
  readSmall(fd: number, into: Buffer, position: number): Maybe<number>;
}

const LISTING = { encoding: 'latin1', bufferSize: 256 } as const;

/** For the data folder, where a trip through the thread pool costs more than the call. */
export const IMMEDIATE: SystemCalls = {
  open: fs.openSync,
  close: fs.closeSync,
  fstat: fs.fstatSync,
  lstat: (path, options) => fs.lstatSync(path, options),
  readlink: fs.readlinkSync,
  mkdir: fs.mkdirSync,
  rename: fs.renameSync,
  opendir(path) {
    const listing = fs.opendirSync(path, LISTING);
    return { read: () => listing.readSync(), close: () => listing.closeSync() };
  },
  readSmall: (fd, into, position) => fs.readSync(fd, into, 0, into.length, position),
};

/** For a linked directory, whose NAS may take seconds to answer. */
export const PATIENT: SystemCalls = {
  open: promisify(fs.open),
  close: promisify(fs.close),
  fstat: promisify(fs.fstat),
  lstat: fs.promises.lstat,
  readlink: fs.promises.readlink,
  mkdir: fs.promises.mkdir,
  rename: fs.promises.rename,
  opendir: (path) => fs.promises.opendir(path, LISTING),
  readSmall: readInto,
};

const read = promisify(fs.read);
const write = promisify(fs.write);

export async function readInto(fd: number, into: Buffer, position: number): Promise<number> {
  return (await read(fd, into, 0, into.length, position)).bytesRead;
}

export async function writeAll(fd: number, bytes: Uint8Array): Promise<void> {
  for (let done = 0; done < bytes.length; ) done += (await write(fd, bytes, done)).bytesWritten;
}

export const fsync = promisify(fs.fsync);
export const fchown = promisify(fs.fchown);
export const fchmod = promisify(fs.fchmod);
export const futimes = promisify(fs.futimes);
export const ftruncate = promisify(fs.ftruncate);

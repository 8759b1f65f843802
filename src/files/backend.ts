import type { Bytes } from '../runtime/channel/call.ts';

export type { Bytes };

/** `other` is a FIFO, a socket or a device, none of which is ever opened. */
export type EntryType = 'file' | 'directory' | 'symlink' | 'other';

export interface Stat {
  type: EntryType;
  size: number;
  /** What it takes of the disk, where the back end can tell. */
  allocated?: number;
  modifiedMs: number;
  mode: number;
  /** Changes whenever the content does. */
  version: string;
  /** Of a link: its text. */
  target?: string;
}

export interface OpenFile {
  stat: Stat;
  /**
   * The bytes from `start` up to but not including `end`, in pieces. Fewer if the file ends first. With `reuse`, a
   * piece may be overwritten by the next.
   */
  read(start: number, end: number, options?: { reuse?: boolean }): AsyncIterable<Buffer>;
  close(): Promise<void>;
}

export interface WriteOptions {
  /** Fail with `stale` unless the file has this version when it is replaced; null means that it must not exist. */
  expect?: string | null;
  /** For a copy: the original's mode and time. */
  like?: Pick<Stat, 'mode' | 'modifiedMs'>;
  /** If it is known beforehand, so that what cannot fit is refused before any of it is read. */
  size?: number;
}

/**
 * One area's storage. A path is a list of names from the area's root. No method follows a link or checks a
 * permission: `Files` has done both. Writing methods make missing parents. Failures are `Fault`s.
 */
export interface Backend {
  /** What is at the path, or else the first link on the way, at `depth` names. Undefined if nothing is. */
  probe(path: string[]): Promise<{ depth: number; stat: Stat } | undefined>;
  open(path: string[]): Promise<OpenFile>;
  /** In no particular order. */
  list(path: string[]): Promise<{ name: string; type: EntryType }[]>;
  /** For each name in a folder; undefined for one that is gone. */
  stat(folder: string[], names: string[]): Promise<(Stat | undefined)[]>;

  /** All or nothing. An existing file keeps its mode and owner. */
  write(path: string[], bytes: Bytes, options?: WriteOptions): Promise<Stat>;
  /** All or nothing. Makes the file if it is missing. */
  append(path: string[], bytes: Buffer): Promise<Stat>;
  makeFolder(path: string[], mode?: number): Promise<void>;
  makeLink(path: string[], target: string): Promise<void>;
  /** Never replaces anything. */
  rename(from: string[], to: string[]): Promise<void>;
  /** Removes one file, link or empty folder, with no trash. */
  erase(path: string[]): Promise<void>;
  /** Removes a folder with all that is in it, where that can be done all or nothing. */
  eraseTree?(path: string[]): Promise<void>;
}

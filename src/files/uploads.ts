import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import mime from 'mime';
import { childOf, HOME, shown } from '../namespace/paths.ts';
import type { Bytes } from './backend.ts';
import { faultAt } from './faults.ts';
import type { Existing, Files } from './files.ts';

/** A file that goes with a message, from a user or to them. */
export interface Attachment {
  /** For people. It may be any text. */
  name: string;
  path: string;
  /** By the file's own name. */
  mime_type: string;
  size: number;
}

const UPLOADS = childOf(HOME, '.uploads');
const EXTENSION = /(\.tar)?\.[a-z0-9]{1,16}$/i;
const STEM_BYTES = 120;

/** Stores a file under a new name. It never replaces one. */
export async function storeUpload(
  files: Files,
  name: string,
  bytes: Bytes,
  size?: number,
): Promise<Attachment> {
  const path = childOf(UPLOADS, uploadName(name, randomBytes(4).toString('hex')));
  return attachmentOf(await files.write(path, bytes, { expect: null, size }), lastPart(name));
}

/** A name that needs no quotes in a shell, and keeps the letters of every script. */
export function uploadName(given: string, mark: string): string {
  const name = lastPart(given).normalize();
  const extension = EXTENSION.exec(name)?.[0] ?? '';
  const words =
    name.slice(0, name.length - extension.length).match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*/gu) ?? [];
  const whole = words.join('-');
  const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(STEM_BYTES));
  return `${whole.slice(0, read).replace(/-$/, '') || 'file'}-${mark}${extension.toLowerCase()}`;
}

export function attachmentOf({ path, stat }: Existing, name?: string): Attachment {
  if (stat.type !== 'file') throw faultAt(path, stat.type === 'directory' ? 'EISDIR' : 'special');
  return {
    name: name || posix.basename(path),
    path: shown(path),
    mime_type: mime.getType(posix.extname(path)) ?? 'application/octet-stream',
    size: stat.size,
  };
}

/** Some programs send the whole path that a file had. */
function lastPart(name: string): string {
  return name.split(/[/\\]/).at(-1)?.trim() ?? '';
}

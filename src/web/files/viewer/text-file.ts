import { LIMITS } from '../../../core/limits.ts';
import { berth } from '../../api.ts';
import { decode, type Encoding, UTF8 } from './encoding.ts';
import { withoutEndings } from './endings.ts';

export interface TextFile {
  etag: string;
  /** With "\n" for every line ending. */
  text: string;
  /** With its own. */
  stored: string;
  encoding: Encoding;
  /** Why saving it would damage it. */
  flaw?: 'binary' | 'partial' | 'damaged';
}

export async function readText(path: string, signal: AbortSignal): Promise<TextFile> {
  const response = await berth.files.download(path, { signal });
  // A proxy that compresses the reply marks its tag as weak.
  const etag = response.headers.get('etag')?.replace(/^W\//, '') ?? '';
  const bytes = await startOf(response, LIMITS.viewedTextBytes + 1);
  const partial = bytes.length > LIMITS.viewedTextBytes;
  const decoded = decode(partial ? bytes.subarray(0, LIMITS.viewedTextBytes) : bytes);
  if (!decoded) return { etag, text: '', stored: '', encoding: UTF8, flaw: 'binary' };
  const { text: stored, encoding, exact } = decoded;
  const text = withoutEndings(stored);
  const file = { etag, text, stored, encoding };
  if (partial) return { ...file, text: text.slice(0, text.lastIndexOf('\n') + 1) || text, flaw: 'partial' };
  return exact ? file : { ...file, flaw: 'damaged' };
}

/** At least `length` bytes, if there are as many. The size in a listing may be out of date. */
async function startOf({ body }: Response, length: number): Promise<Uint8Array> {
  const reader = body?.getReader();
  const pieces: Uint8Array<ArrayBuffer>[] = [];
  for (let size = 0; reader && size < length; ) {
    const { done, value } = await reader.read();
    if (done) break;
    pieces.push(value);
    size += value.length;
  }
  await reader?.cancel();
  return new Uint8Array(await new Blob(pieces).arrayBuffer());
}

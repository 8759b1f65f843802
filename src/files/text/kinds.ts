import { posix } from 'node:path';
import mime from 'mime';
import { formatOf, type TextFormat } from './format.ts';

export type Kind =
  | { is: 'text'; format: TextFormat }
  | { is: 'image' | 'pdf' | 'office' | 'binary'; mimeType: string; name: string; advice?: string };

const UNPACK = 'List or unpack it in the shell.';
const OLD_OFFICE = 'Ask for a copy saved as .docx, .xlsx or .pptx with no password.';
const CONVERT = 'Convert it in the shell with iconv -f utf-32 -t utf-8.';

/** By the first bytes, in hexadecimal. */
const SIGNATURES: [RegExp, Exclude<Kind['is'], 'text'>, mimeType: string, name: string, advice?: string][] = [
  [/^89504e470d0a1a0a/, 'image', 'image/png', 'a PNG image'],
  [/^ffd8ff/, 'image', 'image/jpeg', 'a JPEG image'],
  [/^474946383[79]61/, 'image', 'image/gif', 'a GIF image'],
  [/^52494646.{8}57454250/, 'image', 'image/webp', 'a WebP image'],
  [/^424d.{8}00000000/, 'image', 'image/bmp', 'a BMP image'],
  [/^(49492a00|4d4d002a)/, 'image', 'image/tiff', 'a TIFF image'],
  [/^.{8}66747970(686569(63|78)|6d696631)/, 'image', 'image/heic', 'a HEIC image'],
  [/^.{8}6674797061766966/, 'image', 'image/avif', 'an AVIF image'],
  [/^504b0(304|506)/, 'binary', 'application/zip', 'a ZIP archive', UNPACK],
  [/^1f8b/, 'binary', 'application/gzip', 'a gzip archive', UNPACK],
  [/^d0cf11e0/, 'binary', 'application/x-cfb', 'an Office file of the old or the locked kind', OLD_OFFICE],
  [/^53514c69746520666f726d6174/, 'binary', 'application/vnd.sqlite3', 'an SQLite database'],
  [/^7f454c46/, 'binary', 'application/x-executable', 'a compiled program'],
  [/^(fffe0000|0000feff)/, 'binary', 'text/plain', 'text in UTF-32', CONVERT],
];

const OFFICE_NAME = /\.((doc|dot|xls|xlt|ppt|pps|pot)[xm]|o[dt][tsp])$/i;
const OFFICE_PART = /\[Content_Types\]\.xml|mimetypeapplication\/vnd\.oasis\.opendocument/;

/** What a file is, by its start. The name only breaks ties, since names are often wrong or missing. */
export function kindOf(path: string, start: Buffer, isWholeFile: boolean): Kind {
  // A PDF may be plain text throughout, and readers allow some junk before its header.
  const header = start.subarray(0, 1024).indexOf('%PDF-');
  if (header === 0 || (header > 0 && /\.pdf$/i.test(path)))
    return { is: 'pdf', mimeType: 'application/pdf', name: 'a PDF document' };
  const format = formatOf(start, isWholeFile);
  if (format) return { is: 'text', format };

  const byName = mime.getType(posix.extname(path)) ?? 'application/octet-stream';
  const hex = start.toString('hex', 0, 16);
  const known = SIGNATURES.find(([signature]) => signature.test(hex));
  if (!known) return { is: 'binary', mimeType: byName, name: `a binary file (${byName})` };
  const [, is, mimeType, name, advice] = known;
  if (
    mimeType === 'application/zip' &&
    (OFFICE_NAME.test(path) || OFFICE_PART.test(start.toString('latin1', 0, 4096)))
  )
    return { is: 'office', mimeType: byName, name: 'an Office document' };
  return { is, mimeType, name, advice };
}

import { type Charset, decode, unitBytes } from '../../core/encoding.ts';

// Edits work on strings with one character for each code unit of the file. Unlike decoded text, such a string
// turns back into exactly the bytes that it came from, even where they are damaged.

export function toUnits(bytes: Buffer, charset: Charset): string {
  if (unitBytes(charset) === 1) return bytes.toString('latin1');
  const even = bytes.subarray(0, bytes.length & ~1);
  return (charset === 'utf-16be' ? Buffer.from(even).swap16() : even).toString('utf16le');
}

export function fromUnits(units: string, charset: Charset): Buffer {
  if (unitBytes(charset) === 1) return Buffer.from(units, 'latin1');
  const bytes = Buffer.from(units, 'utf16le');
  return charset === 'utf-16be' ? bytes.swap16() : bytes;
}

export function readable(units: string, charset: Charset): string {
  return decode(fromUnits(units, charset), charset);
}

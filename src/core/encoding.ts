import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';

export type Charset = 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252';

export interface Encoding {
  charset: Charset;
  bomBytes: number;
}

const BYTE_ORDER_MARKS: [Charset, Buffer][] = [
  ['utf-8', Buffer.from([0xef, 0xbb, 0xbf])],
  ['utf-16le', Buffer.from([0xff, 0xfe])],
  ['utf-16be', Buffer.from([0xfe, 0xff])],
];
const SAMPLE_BYTES = 64 * 1024;

/**
 * How a file's text is encoded, judged by its start. Undefined for a binary file.
 * runtime-image/guest/encoding.py judges in the same way, for searches.
 */
export function detectEncoding(start: Buffer, isWholeFile: boolean): Encoding | undefined {
  for (const [charset, mark] of BYTE_ORDER_MARKS) {
    if (!start.subarray(0, mark.length).equals(mark)) continue;
    // The mark of UTF-32 begins like that of UTF-16.
    return start.length >= 4 && start.readUInt16LE(2) === 0 && charset === 'utf-16le'
      ? undefined
      : { charset, bomBytes: mark.length };
  }
  const sample = start.subarray(0, SAMPLE_BYTES);
  if (sample.includes(0) && !hasOnlyStrayZeros(sample)) {
    const charset = unmarkedUtf16(sample);
    return charset && { charset, bomBytes: 0 };
  }
  const charset = byteCharset(isWholeFile ? start : start.subarray(0, wholeCharacters(start, 'utf-8')));
  return charset === 'windows-1252' && isNoise(sample) ? undefined : { charset, bomBytes: 0 };
}

/** A log with one damaged byte is still UTF-8; Windows-1252 text almost never forms valid sequences. */
export function byteCharset(bytes: Buffer): 'utf-8' | 'windows-1252' {
  if (isUtf8(bytes)) return 'utf-8';
  const first = bytes.toString('latin1').search(/[\x80-\xff]/);
  const text = bytes.toString('utf8', first, first + SAMPLE_BYTES);
  const damaged = text.match(/\ufffd/g)?.length ?? 0;
  return (text.match(/[^\p{ASCII}\ufffd]/gu)?.length ?? 0) > damaged ? 'utf-8' : 'windows-1252';
}

export function decode(bytes: Buffer, charset: Charset): string {
  // Node's own decoder reads Windows-1252 as Latin-1 in some versions, which loses the euro sign.
  return charset === 'utf-8' ? bytes.toString() : iconv.decode(bytes, charset, { stripBOM: false });
}

/** With no mark. Ask `unencodable` first: what the charset lacks becomes a question mark. */
export function encode(text: string, charset: Charset): Buffer {
  return charset === 'utf-8' ? Buffer.from(text) : iconv.encode(text, charset);
}

/** The first character of the text that the charset cannot hold. */
export function unencodable(text: string, charset: Charset): string | undefined {
  const lacking =
    charset === 'windows-1252' ? /[^\p{ASCII}\xa0-\xff€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]/u : /\p{Surrogate}/u;
  return lacking.exec(text)?.[0];
}

/** The text of a whole file however it was saved, or undefined if it is binary. */
export function decodeFile(bytes: Buffer): string | undefined {
  const encoding = detectEncoding(bytes, true);
  return encoding && decode(bytes.subarray(encoding.bomBytes), encoding.charset);
}

export function unitBytes(charset: Charset): 1 | 2 {
  return charset === 'utf-16le' || charset === 'utf-16be' ? 2 : 1;
}

/** How many of the bytes are left once a character that is cut short at their end is taken off. */
export function wholeCharacters(bytes: Buffer, charset: Charset): number {
  if (charset === 'windows-1252') return bytes.length;
  if (charset !== 'utf-8') {
    const even = bytes.length & ~1;
    const highByte = bytes[even - (charset === 'utf-16le' ? 1 : 2)] ?? 0;
    return (highByte & 0xfc) === 0xd8 ? even - 2 : even;
  }
  for (let back = 1; back <= 3; back++) {
    const byte = bytes[bytes.length - back] ?? 0;
    if (byte < 0x80) break;
    // A lead byte's high ones count the bytes of its character.
    if (byte >= 0xc0) return Math.clz32(~byte << 24) > back ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

/** Text has no control characters, and is mostly Latin or else has line breaks and only real characters. */
function unmarkedUtf16(start: Buffer): Charset | undefined {
  return (['utf-16le', 'utf-16be'] as const).find((charset) => {
    const sample = start.subarray(0, 4096);
    const text = decode(sample.subarray(0, wholeCharacters(sample, charset)), charset);
    if (/[^\P{Cc}\t\n\r\f]/u.test(text)) return false;
    const latin = text.match(/[\t\n\r -~]/g)?.length ?? 0;
    return latin > text.length / 2 || (text.includes('\n') && !/[\p{Cn}\p{Co}\p{Cs}]/u.test(text));
  });
}

/** Exports and crashed logs leave a few. A tar archive of text files looks the same, but for its mark. */
function hasOnlyStrayZeros(bytes: Buffer): boolean {
  const zeros = count(bytes, (byte) => byte === 0);
  const isTar = bytes.toString('latin1', 257, 262) === 'ustar';
  if (isTar || zeros > bytes.length / 20 || count(bytes, isControl) > zeros) return false;
  // Chinese in UTF-16 has few zeros too, but many high bytes that are not UTF-8.
  return count(bytes, (byte) => byte > 127) < bytes.length / 10 || byteCharset(bytes) === 'utf-8';
}

/** Compressed data may hold no zero, but one in fourteen of its bytes is a control code that text never has. */
function isNoise(bytes: Buffer): boolean {
  return count(bytes, isControl) > bytes.length / 32;
}

function isControl(byte: number): boolean {
  return byte < 7 || (byte > 13 && byte < 26);
}

function count(bytes: Buffer, test: (byte: number) => boolean): number {
  return bytes.reduce((sum, byte) => sum + Number(test(byte)), 0);
}

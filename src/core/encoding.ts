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

/** How a file's text is encoded, judged by its start. Undefined for a binary file. */
export function detectEncoding(start: Buffer, isWholeFile: boolean): Encoding | undefined {
  for (const [charset, mark] of BYTE_ORDER_MARKS) {
    if (start.subarray(0, mark.length).equals(mark)) return { charset, bomBytes: mark.length };
  }
  if (start.includes(0)) {
    const charset = unmarkedUtf16(start);
    return charset && { charset, bomBytes: 0 };
  }
  const complete = isWholeFile ? start : withoutLastCharacter(start);
  return { charset: isUtf8(complete) || mostlyUtf8(complete) ? 'utf-8' : 'windows-1252', bomBytes: 0 };
}

export function decode(bytes: Buffer, charset: Charset): string {
  // Node's own decoder reads Windows-1252 as Latin-1 in some versions, which loses the euro sign.
  return charset === 'utf-8' ? bytes.toString() : iconv.decode(bytes, charset, { stripBOM: false });
}

/** The text of a whole file however it was saved, or undefined if it is binary. */
export function decodeFile(bytes: Buffer): string | undefined {
  const encoding = detectEncoding(bytes, true);
  return encoding && decode(bytes.subarray(encoding.bomBytes), encoding.charset);
}

/** Latin text in UTF-16 has a zero in every other byte, and no control characters. */
function unmarkedUtf16(start: Buffer): Charset | undefined {
  const sample = start.subarray(0, Math.min(start.length, 4096) & ~1);
  return (['utf-16le', 'utf-16be'] as const).find((charset) => {
    const text = decode(sample, charset);
    const latin = text.match(/[\t\n\r -~]/g)?.length ?? 0;
    return latin > text.length / 2 && !/[^\P{Cc}\t\n\r\f]/u.test(text);
  });
}

/** A log with one damaged byte is still UTF-8; Windows-1252 text almost never forms valid sequences. */
function mostlyUtf8(bytes: Buffer): boolean {
  const text = bytes.subarray(0, 256 * 1024).toString();
  const damaged = text.match(/\ufffd/g)?.length ?? 0;
  return (text.match(/[^\p{ASCII}\ufffd]/gu)?.length ?? 0) > damaged;
}

function withoutLastCharacter(bytes: Buffer): Buffer {
  const lead = bytes.subarray(-4).findLastIndex((byte) => byte >= 0xc0);
  return lead < 0 ? bytes : bytes.subarray(0, Math.max(0, bytes.length - 4) + lead);
}

export interface Encoding {
  charset: 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252';
  marked: boolean;
}

export const UTF8: Encoding = { charset: 'utf-8', marked: false };

const MARK = '\ufeff';
const SAMPLE = 4096;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const CONTROLS = /[\0-\x06\x0e-\x19]/g;
// Spelt out, since some decoders read Windows-1252 as Latin-1. These are the bytes from 0x80 to 0x9f.
const WINDOWS = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** Undefined for a binary file. With `exact`, encoding the text gives the same bytes again. */
export function decode(bytes: Uint8Array): { text: string; encoding: Encoding; exact: boolean } | undefined {
  const charset = charsetOf(bytes);
  const whole =
    charset === 'windows-1252'
      ? Array.from(bytes, (byte) => WINDOWS[byte - 0x80] ?? String.fromCharCode(byte)).join('')
      : new TextDecoder(charset, { ignoreBOM: true }).decode(bytes);
  const sample = whole.slice(0, SAMPLE);
  // A log may have a stray one.
  if (count(sample, CONTROLS) > sample.length / 32) return undefined;
  const encoding = { charset, marked: whole.startsWith(MARK) };
  const text = whole.slice(Number(encoding.marked));
  const again = encode(text, encoding);
  const exact = again.length === bytes.length && again.every((byte, index) => byte === bytes[index]);
  return { text, encoding, exact };
}

/** Ask `unencodable` first. */
export function encode(text: string, { charset, marked }: Encoding): Uint8Array<ArrayBuffer> {
  const whole = marked ? MARK + text : text;
  if (charset === 'utf-8') return new TextEncoder().encode(whole);
  if (charset === 'windows-1252') return Uint8Array.from(whole, windowsByte);
  const units = new DataView(new ArrayBuffer(whole.length * 2));
  for (let at = 0; at < whole.length; at++)
    units.setUint16(at * 2, whole.charCodeAt(at), charset === 'utf-16le');
  return new Uint8Array(units.buffer);
}

/** The first character of the text that the encoding cannot hold. */
export function unencodable(text: string, { charset }: Encoding): string | undefined {
  return charset === 'windows-1252' ? [...text].find((each) => windowsByte(each) < 0) : undefined;
}

function windowsByte(character: string): number {
  const code = character.charCodeAt(0);
  if (code < 0x80 || (code >= 0xa0 && code <= 0xff)) return code;
  return WINDOWS.includes(character) ? WINDOWS.indexOf(character) + 0x80 : -1;
}

function charsetOf(bytes: Uint8Array): Encoding['charset'] {
  const [first, second, third] = bytes;
  if (first === 0xef && second === 0xbb && third === 0xbf) return 'utf-8';
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  if (first === 0xfe && second === 0xff) return 'utf-16be';
  // With no mark, Latin text in UTF-16 has a zero in every other byte.
  const sample = bytes.subarray(0, SAMPLE);
  const zerosAt = (side: number): boolean =>
    sample.filter((byte, index) => byte === 0 && index % 2 === side).length > sample.length / 4;
  if (zerosAt(1)) return 'utf-16le';
  if (zerosAt(0)) return 'utf-16be';
  // A log with one damaged byte is still UTF-8; Windows-1252 text almost never forms valid sequences.
  const text = new TextDecoder().decode(bytes);
  const damaged = count(text, /\ufffd/g);
  if (damaged === 0 || new TextEncoder().encode(text).every((byte, index) => byte === bytes[index]))
    return 'utf-8';
  return count(text, /[^\p{ASCII}\ufffd]/gu) > damaged ? 'utf-8' : 'windows-1252';
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

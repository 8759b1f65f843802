/** The most words whose counts fit in one byte of a sum. */
const WORDS_PER_SUM = 127;

/** How often a byte occurs. It takes four at a time, since a call of `indexOf` for each short line is far slower. */
export function countBytes(bytes: Buffer, byte: number): number {
  const first = bytes.indexOf(byte);
  if (first < 0) return 0;
  const start = Math.min(bytes.length, first + (-(bytes.byteOffset + first) & 3));
  const length = (bytes.length - start) >> 2;
  const words =
    length > 0 ? new Int32Array(bytes.buffer, bytes.byteOffset + start, length) : new Int32Array();
  const edges = [...bytes.subarray(first, start), ...bytes.subarray(start + 4 * length)];
  return countInWords(words, Math.imul(byte, 0x01010101)) + edges.filter((each) => each === byte).length;
}

function countInWords(words: Int32Array, pattern: number): number {
  let count = 0;
  for (let at = 0; at < words.length; ) {
    let sums = 0;
    for (const end = Math.min(words.length, at + WORDS_PER_SUM); at < end; at++) {
      const differing = (words[at] ?? 0) ^ pattern;
      // A 1 in each byte that is zero.
      sums = (sums + ((~(((differing & 0x7f7f7f7f) + 0x7f7f7f7f) | differing) >>> 7) & 0x01010101)) | 0;
    }
    count += (sums & 0xff) + ((sums >> 8) & 0xff) + ((sums >> 16) & 0xff) + (sums >> 24);
  }
  return count;
}

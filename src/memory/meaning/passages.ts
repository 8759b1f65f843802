import { LIMITS } from '../../core/limits.ts';

/** The pieces of a note that each get a vector. Cut from the start, so that an append changes only the last. */
export function passagesOf(text: string): string[] {
  const { passageBytes, passagesPerNote } = LIMITS;
  let rest = Buffer.from(text.slice(0, passageBytes * passagesPerNote + 1));
  const passages: string[] = [];
  do {
    let end = Math.min(passageBytes, rest.length);
    if (end < rest.length) {
      const breaks = ['\n', ' '].map((mark) => rest.lastIndexOf(mark, end - 1) + 1);
      end = breaks.find((at) => at > passageBytes / 2) ?? end;
      while (((rest[end] ?? 0) & 0xc0) === 0x80) end--;
    }
    passages.push(rest.toString('utf8', 0, end));
    rest = rest.subarray(end);
  } while (rest.length > 0 && passages.length < passagesPerNote);
  return passages;
}

// The records of a ZIP, by sections 4.3 and 4.5 of PKWARE's APPNOTE.TXT.

/** What an archive says of one file or folder. */
export interface Described {
  name: Buffer;
  mode: number;
  modifiedMs: number;
  deflated: boolean;
  /** Where its header begins. */
  offset: number;
  /** Its checksum and sizes follow its bytes, since they were not known before. */
  streamed: boolean;
  /** Its sizes take 64 bits. */
  huge: boolean;
  checksum: number;
  size: number;
  packedSize: number;
}

/** A number, and how many bytes it takes. */
type Field = [value: number, bytes: 1 | 2 | 4 | 8];

export const MOST_NAME_BYTES = 0xffff;
/** In a field of 32 bits: the real value is in a ZIP64 record. */
const ELSEWHERE = 0xffffffff;
const MADE_ON_UNIX = 0x033f;
const ZIP64_VERSION = 45;

export function header(item: Described): Buffer {
  const { huge, size, packedSize } = item;
  const extra = extraFields(item, huge ? [size, packedSize] : []);
  return Buffer.concat([pack([0x04034b50, 4], ...common(item, extra, huge)), item.name, extra]);
}

export function trailer({ huge, checksum, size, packedSize }: Described): Buffer {
  const bytes = huge ? 8 : 4;
  return pack([0x08074b50, 4], [checksum, 4], [packedSize, bytes], [size, bytes]);
}

export function indexRecord(item: Described): Buffer {
  const { size, packedSize, offset } = item;
  const wide = item.huge || offset >= ELSEWHERE;
  const extra = extraFields(item, wide ? [size, packedSize, offset] : []);
  const fixed = pack(
    [0x02014b50, 4],
    [MADE_ON_UNIX, 2],
    ...common(item, extra, wide),
    // No comment, the first disk, not marked as text, and no attributes of DOS.
    [0, 8],
    [item.mode, 2],
    [wide ? ELSEWHERE : offset, 4],
  );
  return Buffer.concat([fixed, item.name, extra]);
}

/** Says where the index is. */
export function ending({ count, start, end }: { count: number; start: number; end: number }): Buffer {
  const shortCount: Field = [Math.min(count, 0xffff), 2];
  const [shortSize, shortStart] = [Math.min(end - start, ELSEWHERE), Math.min(start, ELSEWHERE)];
  const short = pack(
    [0x06054b50, 4],
    [0, 4],
    shortCount,
    shortCount,
    [shortSize, 4],
    [shortStart, 4],
    [0, 2],
  );
  if (count < 0xffff && end < ELSEWHERE) return short;
  return Buffer.concat([
    pack([0x06064b50, 4], [44, 8], [MADE_ON_UNIX, 2], [ZIP64_VERSION, 2], [0, 8]),
    pack([count, 8], [count, 8], [end - start, 8], [start, 8]),
    pack([0x07064b50, 4], [0, 4], [end, 8], [1, 4]),
    short,
  ]);
}

function common(item: Described, extra: Buffer, wide: boolean): Field[] {
  const [utf8Name, sizesFollow] = [0x800, 0x8];
  return [
    [wide ? ZIP64_VERSION : 20, 2],
    [utf8Name | (item.streamed ? sizesFollow : 0), 2],
    [item.deflated ? 8 : 0, 2],
    ...dosTime(item.modifiedMs),
    [item.checksum, 4],
    [wide ? ELSEWHERE : item.packedSize, 4],
    [wide ? ELSEWHERE : item.size, 4],
    [item.name.length, 2],
    [extra.length, 2],
  ];
}

/** Info-ZIP's time, which is exact and in UTC, and then the values that need 64 bits. */
function extraFields({ modifiedMs }: Described, wide: number[]): Buffer {
  const seconds = Math.min(Math.max(Math.floor(modifiedMs / 1000), 0), 2 ** 31 - 1);
  const time: Field[] = [
    [0x5455, 2],
    [5, 2],
    [1, 1],
    [seconds, 4],
  ];
  if (wide.length === 0) return pack(...time);
  return pack(...time, [1, 2], [wide.length * 8, 2], ...wide.map((value): Field => [value, 8]));
}

/** Local time, in steps of two seconds, from 1980 to 2107. */
function dosTime(ms: number): Field[] {
  const year = new Date(ms).getFullYear();
  const at = year >= 1980 && year <= 2107 ? new Date(ms) : new Date(ms < 1e12 ? 1980 : 2107, 0);
  return [
    [(at.getHours() << 11) | (at.getMinutes() << 5) | (at.getSeconds() >> 1), 2],
    [((at.getFullYear() - 1980) << 9) | ((at.getMonth() + 1) << 5) | at.getDate(), 2],
  ];
}

function pack(...fields: Field[]): Buffer {
  const record = Buffer.allocUnsafe(fields.reduce((sum, [, bytes]) => sum + bytes, 0));
  let at = 0;
  for (const [value, bytes] of fields) {
    at = bytes === 8 ? record.writeBigUInt64LE(BigInt(value), at) : record.writeUIntLE(value, at, bytes);
  }
  return record;
}

import { pipeline } from 'node:stream';
import { crc32, createDeflateRaw, deflateRawSync } from 'node:zlib';
import { KIB } from './limits.ts';
import { type Described, ending, header, indexRecord, trailer } from './zip-records.ts';

export interface ZipMember {
  /** A folder's ends with a slash. */
  name: string;
  /** With the bits of its type. */
  mode: number;
  modifiedMs: number;
  /** The most that `bytes` gives. */
  size: number;
  bytes: AsyncIterable<Buffer> | Iterable<Buffer>;
}

const ALREADY_COMPRESSED =
  /\.(jpe?g|png|gif|webp|heic|avif|mp[34]|m4[av]|mov|mkv|webm|ogg|flac|zip|[gx]z|zst|7z|(doc|xls|ppt)x)$/i;
/** Up to here a file is compressed on the spot, which costs less than setting up a stream. */
const SMALL_BYTES = 64 * KIB;
/** A little under 4 GiB, since compressing can add to a size. */
const HUGE_BYTES = 4e9;

/**
 * The bytes of a ZIP, at the pace of their reader. Each member is read to its end before the next is asked for, and
 * only its record in the index is kept. yazl keeps far more of each, and takes quadratic time.
 */
export async function* writeZip(
  members: AsyncIterable<ZipMember> | Iterable<ZipMember>,
): AsyncGenerator<Buffer> {
  const [body, index] = [new Batches(), new Batches()];
  let count = 0;
  for await (const member of members) {
    const item = describe(member, body.bytes);
    for await (const piece of item.streamed ? streamed(member, item) : whole(member, item)) {
      body.add(piece);
      for (const batch of body.takeFull()) yield batch;
    }
    index.add(indexRecord(item));
    count++;
  }
  index.add(ending({ count, start: body.bytes, end: body.bytes + index.bytes }));
  yield* body.takeAll();
  yield* index.takeAll();
}

function describe({ name, mode, modifiedMs, size }: ZipMember, offset: number): Described {
  const streamed = size > SMALL_BYTES;
  // Java, reading a stream, takes trailing sizes only from a deflated file.
  const deflated = streamed || (size > 0 && !ALREADY_COMPRESSED.test(name));
  const huge = size >= HUGE_BYTES;
  return {
    name: Buffer.from(name),
    mode,
    modifiedMs,
    offset,
    streamed,
    deflated,
    huge,
    checksum: 0,
    size: 0,
    packedSize: 0,
  };
}

async function* whole(member: ZipMember, item: Described): AsyncGenerator<Buffer> {
  const pieces = [];
  for await (const piece of tallied(member, item)) pieces.push(piece);
  const bytes = item.deflated ? deflateRawSync(Buffer.concat(pieces)) : Buffer.concat(pieces);
  item.packedSize = bytes.length;
  yield Buffer.concat([header(item), bytes]);
}

async function* streamed(member: ZipMember, item: Described): AsyncGenerator<Buffer> {
  yield header(item);
  const deflate = createDeflateRaw({
    level: ALREADY_COMPRESSED.test(member.name) ? 0 : 6,
    chunkSize: 256 * KIB,
  });
  // An error of either part ends this loop.
  for await (const piece of pipeline(tallied(member, item), deflate, () => undefined)) {
    item.packedSize += piece.length;
    yield piece;
  }
  yield trailer(item);
}

async function* tallied({ bytes }: ZipMember, item: Described): AsyncGenerator<Buffer> {
  for await (const piece of bytes) {
    item.checksum = crc32(piece, item.checksum);
    item.size += piece.length;
    yield piece;
  }
}

/** Joins small pieces, each of which would cost a system call to send, and an object to keep. */
class Batches {
  bytes = 0;
  readonly #full: Buffer[] = [];
  readonly #pieces: Buffer[] = [];
  #batched = 0;

  add(piece: Buffer): void {
    this.#pieces.push(piece);
    this.bytes += piece.length;
    if (this.bytes - this.#batched >= 64 * KIB) this.#close();
  }

  takeFull(): Buffer[] {
    return this.#full.splice(0);
  }

  takeAll(): Buffer[] {
    if (this.#pieces.length > 0) this.#close();
    return this.takeFull();
  }

  #close(): void {
    this.#full.push(Buffer.concat(this.#pieces.splice(0)));
    this.#batched = this.bytes;
  }
}

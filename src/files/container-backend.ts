import { PassThrough } from 'node:stream';
import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { LIMITS, MIB } from '../core/limits.ts';
import { childOf, quoted } from '../namespace/paths.ts';
import type { CallOptions } from '../runtime/channel/call.ts';
import type { Computer } from '../runtime/computer.ts';
import type { Backend, Bytes, OpenFile, Stat, WriteOptions } from './backend.ts';
import { Fault, isFaultCode } from './faults.ts';

const typeSchema = z.enum(['file', 'directory', 'symlink', 'other']);
const statSchema = z.object({
  type: typeSchema,
  size: z.int().nonnegative(),
  modifiedMs: z.number().min(-8e15).max(8e15),
  mode: z.int().min(0).max(0o7777),
  version: z.string().regex(/^[0-9a-f-]{1,64}$/),
  target: z.string().max(LIMITS.pathBytes).optional(),
});
const faultSchema = z.object({ fault: z.string().max(32).optional() });
const statReply = z.object({ stat: statSchema });
const entrySchema = z.tuple([z.string().regex(/^(?!\.\.?$)[^/\0]{1,255}$/), typeSchema]);

const LISTING_BYTES = 64 * MIB;
const STATS_PER_CALL = 100;

/** Files as the container's root sees them, over the channel. runtime-image/guest/files.py is the other side. */
export class ContainerBackend implements Backend {
  readonly #computer: Computer;
  readonly #root: string;
  readonly #signal: AbortSignal;

  constructor(computer: Computer, root: string, signal: AbortSignal) {
    this.#computer = computer;
    this.#root = root;
    this.#signal = signal;
  }

  async probe(path: string[]): ReturnType<Backend['probe']> {
    const found = z.object({
      depth: z.int().min(Math.min(1, path.length)).max(path.length),
      stat: statSchema,
    });
    const reply = await this.#call('probe', { root: this.#root, names: path });
    return z.object({ found: found.nullable() }).parse(reply).found ?? undefined;
  }

  async open(path: string[]): Promise<OpenFile> {
    const absolute = this.#absolute(path);
    const { stat } = statReply.parse(await this.#call('open', { path: absolute }));
    const reads = new Set<PassThrough>();
    return {
      stat,
      read: (start, end) => {
        const stream = this.#read({ path: absolute, version: stat.version, start, end });
        reads.add(stream);
        return stream.once('close', () => reads.delete(stream));
      },
      async close() {
        for (const stream of reads) stream.destroy();
      },
    };
  }

  async list(path: string[]): ReturnType<Backend['list']> {
    const pieces: Buffer[] = [];
    let size = 0;
    const onOutput = async (_: string, piece: Buffer): Promise<void> => {
      size += piece.length;
      if (size > LISTING_BYTES) throw new Fault('crowded');
      pieces.push(piece);
    };
    await this.#call('list', { path: this.#absolute(path), most: LIMITS.folderEntries }, { onOutput });
    const entries = z.array(entrySchema).parse(JSON.parse(Buffer.concat(pieces).toString()));
    return entries.map(([name, type]) => ({ name, type }));
  }

  async stat(folder: string[], names: string[]): Promise<(Stat | undefined)[]> {
    const stats: (Stat | undefined)[] = [];
    for (let start = 0; start < names.length; start += STATS_PER_CALL) {
      const some = names.slice(start, start + STATS_PER_CALL);
      const reply = await this.#call('stat', { path: this.#absolute(folder), names: some });
      const parsed = z.object({ stats: z.array(statSchema.nullable()).length(some.length) }).parse(reply);
      stats.push(...parsed.stats.map((stat) => stat ?? undefined));
    }
    return stats;
  }

  async write(path: string[], input: Bytes, { expect, like }: WriteOptions = {}): Promise<Stat> {
    const fields = {
      path: this.#absolute(path),
      versions: expect === undefined ? null : [expect],
      like: like ? [like.mode, like.modifiedMs] : null,
    };
    return statReply.parse(await this.#call('write', fields, { input })).stat;
  }

  async append(path: string[], bytes: Buffer): Promise<Stat> {
    return statReply.parse(await this.#call('append', { path: this.#absolute(path) }, { input: [bytes] }))
      .stat;
  }

  async makeFolder(path: string[], mode = 0o755): Promise<void> {
    await this.#call('make_folder', { path: this.#absolute(path), mode });
  }

  async makeLink(path: string[], target: string): Promise<void> {
    await this.#call('make_link', { path: this.#absolute(path), target });
  }

  async rename(from: string[], to: string[]): Promise<void> {
    await this.#call('rename', { path: this.#absolute(from), to: this.#absolute(to) });
  }

  async erase(path: string[]): Promise<void> {
    await this.#call('erase', { path: this.#absolute(path) });
  }

  #read(fields: { path: string; version: string; start: number; end: number }): PassThrough {
    const stream = new PassThrough();
    const reading = new AbortController();
    const stop = (): void => void stream.destroy(this.#signal.reason);
    this.#signal.addEventListener('abort', stop);
    stream.once('close', () => {
      this.#signal.removeEventListener('abort', stop);
      reading.abort();
    });
    let left = fields.end - fields.start;
    const onOutput = (_: string, piece: Buffer): Promise<void> => {
      left -= piece.length;
      if (left < 0) throw new Error('The guest sent more than was asked for.');
      return new Promise((resolve) => stream.write(piece, () => resolve()));
    };
    // The reader meets an error when it next reads; until then one must not count as unhandled.
    stream.on('error', () => undefined);
    this.#call('read', fields, { onOutput, signal: reading.signal }).then(
      () => stream.end(),
      (error: Error) => stream.destroy(error),
    );
    return stream;
  }

  async #call(op: string, fields: object, options: CallOptions = {}): Promise<unknown> {
    const reply = await this.#computer.call(
      { op: `file_${op}`, ...fields },
      {
        signal: this.#signal,
        ...options,
        check: () => this.#refuseIfUnmounted(),
      },
    );
    const { fault } = faultSchema.parse(reply);
    if (fault !== undefined) throw new Fault(isFaultCode(fault) ? fault : 'EINVAL');
    return reply;
  }

  #refuseIfUnmounted(): void {
    if (!this.#computer.upkeep.waiting?.unmounted.includes(this.#root)) return;
    throw new BerthError(
      'conflict',
      `This needs the container, which gets ${quoted(this.#root)} only once its processes have ended.`,
    );
  }

  #absolute(path: string[]): string {
    return childOf(this.#root, ...path);
  }
}

import { z } from 'zod';
import { BerthError, hasCode } from '../../core/errors.ts';
import { timestamp } from '../../core/time.ts';
import type { Mount } from '../../engine/engine.ts';
import { parseEntry, type SavedEntry } from './entry.ts';
import type { Repository } from './repository.ts';
import { endSchema, type Faults, type Run, runRestic, type Workshop } from './run.ts';
import { type Note, parseSnapshots, type Snapshot, tagsOf } from './snapshot.ts';

/** How a long run is followed and stopped. If `onProgress` throws, the run ends with that error. */
export interface Watch {
  signal: AbortSignal;
  onProgress?(done: number, total: number): void;
}

export interface Extraction extends Watch {
  snapshot: Snapshot;
  /** The folder in the snapshot whose content is wanted, and patterns from there for a part of it. */
  folder?: string[];
  only?: string[];
  /** An empty folder of the host that no member can reach. */
  into: string;
  /** `agent` gives it all to the member, and `kept` keeps owners as near as another box can. */
  owners: 'agent' | 'kept';
}

/** A new snapshot, and what could not be read into it. */
export interface Saved {
  snapshot: Snapshot;
  faults: Faults;
}

/** Where a part's folders are mounted, and so the top of every snapshot. */
export const TOP = '/data';
const MEMBERS_FOLDERS = ['home', 'local', 'files'];
const FORGOTTEN_AT_ONCE = 5000;

const progressSchema = z.object({
  message_type: z.literal('status'),
  total_bytes: z.number().default(0),
  bytes_done: z.number().optional(),
  bytes_restored: z.number().optional(),
});
const savedSchema = z.object({ snapshot_id: z.string(), total_bytes_processed: z.number() });

/** One restic repository, in Berth's terms. */
export class Archive {
  readonly repository: Repository;
  readonly #shop: Workshop;

  constructor(shop: Workshop, repository: Repository) {
    this.#shop = shop;
    this.repository = repository;
  }

  /** Gives its snapshots, after making it if there is none. */
  async open(signal: AbortSignal): Promise<Snapshot[]> {
    try {
      return await this.list(signal);
    } catch (error) {
      if (!hasCode(error, 'not_found')) throw error;
      await this.create(signal);
      return [];
    }
  }

  async create(signal: AbortSignal): Promise<void> {
    await this.#finish({ args: ['init'], as: 'daemon', writes: true, impatient: true, signal });
  }

  async list(signal: AbortSignal): Promise<Snapshot[]> {
    const messages = await this.#finish({ args: ['snapshots'], as: 'daemon', impatient: true, signal });
    return parseSnapshots(messages.find(Array.isArray));
  }

  /** With a `parent`, files that have not changed since are not read. */
  async save(
    mounts: Mount[],
    note: Omit<Note, 'agent'>,
    parent: string | undefined,
    watch: Watch,
  ): Promise<Saved> {
    const whole = { ...note, agent: this.#shop.agent };
    const taken_at = timestamp();
    const args = [
      'backup',
      '--host=berth',
      // With neither, restic would read every snapshot in search of a parent.
      parent ? `--parent=${parent}` : '--force',
      ...tagsOf(whole).map((tag) => `--tag=${tag}`),
      TOP,
    ];
    const messages = await this.#finish({ args, mounts, as: 'daemon', writes: true, ...watch }, watch);
    const saved = savedSchema.parse(messages.at(-2));
    const snapshot = { ...whole, id: saved.snapshot_id, taken_at, bytes: saved.total_bytes_processed };
    return { snapshot, faults: endSchema.parse(messages.at(-1)).faults };
  }

  /** What is at a path, then what is in it, each folder before its content. Nothing if the path is not there. */
  async *entries(
    snapshot: Snapshot,
    path: string[],
    { deep, signal }: { deep: boolean; signal: AbortSignal },
  ): AsyncGenerator<SavedEntry> {
    const args = ['ls', ...(deep ? ['--recursive'] : []), snapshot.id, [TOP, ...path].join('/')];
    for await (const message of runRestic(this.#shop, this.repository, { args, as: 'daemon', signal })) {
      const entry = parseEntry(message);
      if (entry && entry.segments.length >= path.length) yield entry;
    }
  }

  async extract({ snapshot, folder = [], only = [], into, owners, ...watch }: Extraction): Promise<void> {
    const { daemon, agent } = this.#shop;
    // No longer than where it was saved from, or the deepest paths would not fit and fail the whole restore.
    const target = TOP;
    const args = [
      'restore',
      `${snapshot.id}:${[TOP, ...folder].join('/')}`,
      `--target=${target}`,
      '--sparse',
      // Security labels belong to the machine that made them.
      '--include-xattr=user.*',
      ...only.map((pattern) => `--include=${pattern}`),
    ];
    const kept = { root: target, daemon, members: MEMBERS_FOLDERS, old: snapshot.agent, new: agent };
    await this.#finish(
      {
        args,
        mounts: [{ source: into, target, writable: true }],
        as: owners === 'agent' ? 'agent' : 'root',
        afterwards: owners === 'agent' ? { open_folders: target } : { owners: kept },
        signal: watch.signal,
      },
      watch,
    );
  }

  /** Also frees what no snapshot uses, such as the work of a run that was stopped. */
  async forget(ids: string[], signal: AbortSignal, { tight = false } = {}): Promise<void> {
    for (let start = 0; start < ids.length; start += FORGOTTEN_AT_ONCE) {
      const args = ['forget', ...ids.slice(start, start + FORGOTTEN_AT_ONCE)];
      const { said } = endSchema.parse(
        (await this.#finish({ args, as: 'daemon', writes: true, signal })).at(-1),
      );
      // Restic 0.18 then still ends with 0.
      if (said.includes('unable to remove'))
        throw new BerthError('snapshot_failed', 'The repository lets nothing be removed.');
    }
    const args = ['prune', ...(tight ? ['--max-repack-size=0'] : [])];
    await this.#finish({ args, as: 'daemon', writes: true, signal });
  }

  /** Removes the locks of runs that died: those older than half an hour, or with `all`, every one. */
  async unlock(signal: AbortSignal, { all = false } = {}): Promise<void> {
    await this.#finish({
      args: ['unlock', ...(all ? ['--remove-all'] : [])],
      as: 'daemon',
      writes: true,
      signal,
    });
  }

  /** Reads every byte back. */
  async check(signal: AbortSignal): Promise<void> {
    await this.#finish({ args: ['check', '--read-data'], as: 'daemon', writes: true, signal });
  }

  /** Gives its messages but for those of progress. */
  async #finish(run: Run, { onProgress }: Partial<Watch> = {}): Promise<unknown[]> {
    const messages = [];
    for await (const message of runRestic(this.#shop, this.repository, run)) {
      const progress = progressSchema.safeParse(message).data;
      if (!progress) messages.push(message);
      else onProgress?.(progress.bytes_done ?? progress.bytes_restored ?? 0, progress.total_bytes);
    }
    return messages;
  }
}

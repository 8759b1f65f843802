import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { DataFolder } from '../core/data-folder.ts';
import { BerthError, hasCode } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import type { Database } from '../store/database.ts';
import type { Meta } from '../store/meta.ts';
import { Catalog } from './catalog.ts';
import { Job, type Work } from './job.ts';
import { type Part, partsOf } from './parts.ts';
import { recoveryKey } from './recovery-key.ts';
import { Archive, type Saved, type Watch } from './restic/archive.ts';
import type { Workshop } from './restic/run.ts';
import type { Note, Snapshot } from './restic/snapshot.ts';
import { expired, type Retention } from './retention.ts';
import { type Round, type RoundNote, savePart, takeRound } from './round.ts';
import { Turns } from './turns.ts';

export interface SnapshotParts {
  db: Database;
  data: DataFolder;
  meta: Meta;
  shop: Workshop;
  keep: Retention;
  /** False once the data folder's disk is so full that snapshots must leave the rest to the members. */
  hasRoom(): boolean;
}

/** The box's own repository, in its data folder. */
export class Snapshots {
  readonly job: Job;
  readonly #parts: SnapshotParts;
  readonly #catalog: Catalog;
  readonly #turns = new Turns();
  readonly #closing = new AbortController();
  #tidy: Promise<void> | undefined;

  constructor(parts: SnapshotParts) {
    this.#parts = parts;
    this.#catalog = new Catalog(parts.db);
    this.job = new Job(parts.meta, 'snapshot');
  }

  /** Newest first. */
  async of(part: string): Promise<Snapshot[]> {
    await this.#ready();
    return this.#catalog.of(part);
  }

  /** Nothing is pruned while `work` runs. */
  async use<T>(work: (archive: Archive) => Promise<T>): Promise<T> {
    await this.#ready();
    if (!this.#exists()) throw new BerthError('not_found', 'This box has no snapshots yet.');
    return this.#turns.share(() => work(this.#archive()));
  }

  /** A snapshot of one home, folder or project. */
  takePart(part: Part, signal: AbortSignal): Promise<Saved> {
    return this.#save(part, { round: newId(), reason: 'asked' }, { signal });
  }

  /** A round of the whole box. Then the expired snapshots go, even if it failed: it may have been for room. */
  takeAll(reason: Note['reason'], report: Work['report']): Promise<Round> {
    const saver = { save: this.#save.bind(this) };
    return this.job.run(report, (work) =>
      this.job.recording(takeRound(this.#parts, saver, { reason }, work).finally(() => this.#expire(work))),
    );
  }

  close(): Promise<void> {
    this.#closing.abort(new BerthError('cancelled', 'Berth is shutting down.'));
    return this.job.stop('Berth is shutting down.');
  }

  async #save(part: Part, note: RoundNote, watch: Watch): Promise<Saved> {
    this.#requireRoom();
    await this.#ready();
    if (!this.#exists()) await this.#alone((archive) => this.#create(archive));
    const onProgress = (done: number, total: number): void => {
      this.#requireRoom();
      watch.onProgress?.(done, total);
    };
    try {
      return await this.use(async (archive) => {
        const parent = this.#catalog.of(part.name)[0]?.id;
        const saved = await savePart(
          archive,
          this.#parts.data,
          { ...note, part, parent },
          { ...watch, onProgress },
        );
        this.#catalog.add(saved.snapshot);
        return saved;
      });
    } catch (error) {
      // What it had stored so far is of no use, and takes the last of the room.
      if (hasCode(error, 'disk_full')) await this.#prune([], this.#closing.signal).catch(() => undefined);
      throw error;
    }
  }

  async #expire({ signal, report }: Work): Promise<void> {
    const { db, data, keep } = this.#parts;
    if (signal.aborted || !this.#exists()) return;
    const present = new Set(partsOf(db, data).map(({ name }) => name));
    const ids = expired(this.#catalog.all(), keep, present, Date.now()).map(({ id }) => id);
    if (ids.length === 0) return;
    report({ message: 'Removing old snapshots' });
    await this.#prune(ids, signal);
  }

  #prune(ids: string[], signal: AbortSignal): Promise<void> {
    return this.#alone(async (archive) => {
      await this.#unlock(archive);
      this.#catalog.remove(ids);
      await archive.forget(ids, signal, { tight: !this.#parts.hasRoom() });
    });
  }

  /** Undoes what a crash left: locks, and a catalogue that is behind or ahead. Where all is well it runs nothing. */
  #ready(): Promise<void> {
    this.#tidy ??= this.#alone(async (archive) => {
      await this.#unlock(archive);
      if (this.#catalog.has(this.#namesIn('snapshots'))) return;
      this.#catalog.replace(this.#exists() ? await archive.list(this.#closing.signal) : []);
    });
    return this.#tidy;
  }

  async #alone(work: (archive: Archive) => Promise<void>): Promise<void> {
    try {
      await this.#turns.alone(() => work(this.#archive()));
    } catch (error) {
      this.#tidy = undefined;
      throw error;
    }
  }

  async #create(archive: Archive): Promise<void> {
    if (this.#exists()) return;
    this.#catalog.replace([]);
    mkdirSync(this.#parts.data.snapshotRepository, { recursive: true });
    await archive.create(this.#closing.signal);
  }

  /** Only this daemon writes here, and it is alone, so any lock is that of a run that died. */
  async #unlock(archive: Archive): Promise<void> {
    if (this.#namesIn('locks').length > 0) await archive.unlock(this.#closing.signal, { all: true });
  }

  #requireRoom(): void {
    if (this.#parts.hasRoom()) return;
    throw new BerthError(
      'disk_full',
      "The box's disk has too little room for a snapshot. An admin can free some, or keep fewer.",
    );
  }

  #archive(): Archive {
    const { shop, data } = this.#parts;
    const key = recoveryKey(data.recoveryKeyFile);
    return new Archive(shop, { kind: 'folder', address: data.snapshotRepository, credentials: {}, key });
  }

  #exists(): boolean {
    return existsSync(join(this.#parts.data.snapshotRepository, 'config'));
  }

  #namesIn(folder: 'locks' | 'snapshots'): string[] {
    const path = join(this.#parts.data.snapshotRepository, folder);
    return existsSync(path) ? readdirSync(path).filter((name) => /^[0-9a-f]{64}$/.test(name)) : [];
  }
}

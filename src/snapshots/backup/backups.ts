import { BerthError, explain, hasCode } from '../../core/errors.ts';
import { timestamp } from '../../core/time.ts';
import type { KeySource } from '../../secrets/master-key.ts';
import type { Sealer } from '../../secrets/sealer.ts';
import { Job, type Work } from '../job.ts';
import { type Person, partsOf } from '../parts.ts';
import { recoveryKey } from '../recovery-key.ts';
import { Archive } from '../restic/archive.ts';
import type { Place } from '../restic/repository.ts';
import { closesRound, type Note, type Snapshot } from '../restic/snapshot.ts';
import { expired } from '../retention.ts';
import { type Round, type Saver, savePart, takeRound } from '../round.ts';
import type { SnapshotParts } from '../snapshots.ts';
import { Destination } from './destination.ts';
import { isOffBox, prepareFolder, requireFolder } from './folder-place.ts';

export interface BackupRequest {
  /** By default, where the last one went. */
  to?: Place;
  /** `to` is used this once, and the daily backup stays as it is. */
  once?: boolean;
  person?: Person;
  reason: Note['reason'];
  /** Called when `to` has proved usable, before anything is sent. */
  onOpen?(): void;
}

export interface BackupDone extends Round {
  repository: string;
  off_box: boolean;
  /** What the admin should know. */
  notes: string[];
}

type Parts = SnapshotParts & { masterKeys: KeySource };

const OFF_BOX_AT = 'backup_off_box_at';
const FAILED_CHECK = 'backup_failed_check';

/** Copies of the box, or of one person, in a repository of the admin's choice. */
export class Backups {
  readonly job: Job;
  readonly destination: Destination;
  readonly #parts: Parts;

  constructor(parts: Parts, sealer: Sealer) {
    this.#parts = parts;
    this.job = new Job(parts.meta, 'backup');
    this.destination = new Destination(parts.meta, sealer);
  }

  /** When the whole box last reached another disk or machine. */
  get offBoxAt(): string | null {
    return this.#parts.meta.get(OFF_BOX_AT) ?? null;
  }

  /** True until a check of the same repository passes, since more backups do not mend one. */
  get failedCheck(): boolean {
    const { address } = this.destination;
    return address !== undefined && this.#parts.meta.get(FAILED_CHECK) === address;
  }

  recoveryKey(): string {
    return recoveryKey(this.#parts.data.recoveryKeyFile);
  }

  run(request: BackupRequest, report: Work['report']): Promise<BackupDone> {
    const { to, once, person, onOpen } = request;
    // Only the daily destination has an outcome, and a mistyped address must not spoil it.
    const recorded = (work: Promise<BackupDone>): Promise<BackupDone> =>
      person || (to && once) ? work : this.job.recording(work);
    return this.job.run(report, async (work) => {
      if (!to) {
        const again = this.#saveAgain(request, work);
        return this.destination.address ? recorded(again) : again;
      }
      prepareFolder(to, this.#parts.data);
      const archive = this.#archive(to);
      work.report({ message: `Opening ${to.address}` });
      const known = await archive.open(work.signal).catch(explainOtherKey);
      if (!person && !once) this.destination.set(to);
      onOpen?.();
      return recorded(this.#save(archive, known, request, work));
    });
  }

  /** Reads all of the daily destination back. */
  check(report: Work['report']): Promise<{ repository: string }> {
    return this.job.run(report, async (work) => {
      const archive = this.#usual();
      work.report({ message: `Reading all of ${archive.repository.address}` });
      await archive.list(work.signal);
      await archive.unlock(work.signal);
      await archive.check(work.signal).catch((error: unknown) => {
        if (hasCode(error, 'snapshot_failed')) this.#parts.meta.set(FAILED_CHECK, archive.repository.address);
        explainDamage(error);
      });
      this.#parts.meta.set(FAILED_CHECK, '');
      return { repository: archive.repository.address };
    });
  }

  /** Ends the daily backups and one under way. The repository stays as it is. */
  async stop(): Promise<void> {
    await this.job.stop('The backup was stopped.');
    this.destination.clear();
    this.job.record({ succeeded_at: null, failure: null });
  }

  /** It never makes a repository: an absent one means that its disk is not there. */
  async #saveAgain(request: BackupRequest, work: Work): Promise<BackupDone> {
    const archive = this.#usual();
    work.report({ message: `Opening ${archive.repository.address}` });
    return this.#save(archive, await archive.list(work.signal), request, work);
  }

  async #save(
    archive: Archive,
    known: Snapshot[],
    { reason, person }: BackupRequest,
    work: Work,
  ): Promise<BackupDone> {
    const { data, meta, hasRoom } = this.#parts;
    const off_box = isOffBox(archive.repository, data);
    // Oldest first, so that the newest of each part wins.
    const parents = new Map(known.toReversed().map(({ part, id }) => [part, id]));
    const made: Snapshot[] = [];
    const saver: Saver = {
      async save(part, note, { signal, onProgress }) {
        const watch = {
          signal,
          onProgress(done: number, total: number) {
            if (!off_box && !hasRoom())
              throw new BerthError(
                'disk_full',
                "The backup would fill the data folder's disk. Choose another one.",
              );
            onProgress?.(done, total);
          },
        };
        const saved = await savePart(archive, data, { ...note, part, parent: parents.get(part.name) }, watch);
        made.push(saved.snapshot);
        return saved;
      },
    };
    // After a crash. A first backup can have no locks.
    if (known.length > 0) await archive.unlock(work.signal);
    const round = await takeRound(this.#parts, saver, { reason, person }, work).catch(async (error) => {
      // Or a repository would stay full for ever, and one unreadable file would make it grow without end.
      const tight = hasCode(error, 'disk_full');
      if (tight || made.some(closesRound)) await this.#expire(archive, [...made, ...known], work, tight);
      throw error;
    });
    if (off_box && !person) meta.set(OFF_BOX_AT, timestamp());
    const notes = [...this.#caveats(off_box), ...(await this.#expire(archive, [...made, ...known], work))];
    return { ...round, repository: archive.repository.address, off_box, notes };
  }

  /** A server that only lets Berth add is a good defence, so its refusal does not fail the backup. */
  async #expire(
    archive: Archive,
    all: Snapshot[],
    { signal, report }: Work,
    tight = false,
  ): Promise<string[]> {
    const { db, data, keep } = this.#parts;
    const present = new Set(partsOf(db, data).map(({ name }) => name));
    const ids = expired(all, keep, present, Date.now()).map(({ id }) => id);
    if (ids.length === 0) return [];
    report({ message: 'Removing old backups' });
    return archive.forget(ids, signal, { tight }).then(
      () => [],
      (error: unknown) => [`Old backups could not be removed. ${explain(error)}`],
    );
  }

  #caveats(offBox: boolean): string[] {
    const { db, data, masterKeys } = this.#parts;
    const linked = db
      .prepare<[], string>('SELECT name FROM spaces WHERE linked_path IS NOT NULL')
      .pluck()
      .all();
    return [
      !offBox && 'It is on the same disk as the data folder, or in memory, and would be lost with the box.',
      masterKeys.name !== data.masterKeyFile &&
        'The master key is kept outside the data folder, so it is not in the backup. A restore needs it too.',
      linked.length > 0 && `Linked directories are not in it: ${linked.join(', ')}.`,
    ].flatMap((note) => note || []);
  }

  #usual(): Archive {
    const place = this.destination.get();
    requireFolder(place);
    return this.#archive(place);
  }

  #archive(place: Place): Archive {
    return new Archive(this.#parts.shop, { ...place, key: this.recoveryKey() });
  }
}

/** Later backups build on what is there, and so do not mend it. */
function explainDamage(error: unknown): never {
  if (!hasCode(error, 'snapshot_failed')) throw error;
  throw new BerthError(
    'snapshot_failed',
    `${explain(error)}\nIf it is damaged, keep it, and start another with \`berth backup --to\`: more backups would not mend it.`,
  );
}

function explainOtherKey(error: unknown): never {
  if (!hasCode(error, 'wrong_recovery_key')) throw error;
  throw new BerthError(
    'conflict',
    "That repository has another recovery key than this box. Choose a new place; or if it holds this box's past, restore from it first.",
  );
}

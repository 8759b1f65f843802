import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { DataFolder } from '../../core/data-folder.ts';
import { BerthError } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import type { User } from '../../policy/principal.ts';
import { Audit } from '../../store/audit.ts';
import type { Meta } from '../../store/meta.ts';
import { Job, type Work } from '../job.ts';
import { parseRecoveryKey, recoveryKey } from '../recovery-key.ts';
import { Archive } from '../restic/archive.ts';
import type { Place } from '../restic/repository.ts';
import type { Workshop } from '../restic/run.ts';
import type { Snapshot } from '../restic/snapshot.ts';
import type { Snapshots } from '../snapshots.ts';
import { type BackupItem, backupsIn, type Chosen, chooseBox, choosePerson } from './choose.ts';
import type { Destination } from './destination.ts';
import { requireFolder } from './folder-place.ts';
import { restoreBox } from './restore-box.ts';
import { type Household, restorePerson } from './restore-person.ts';

export interface Source {
  /** By default, this box's own snapshots. */
  from?: Place | 'backup';
  /** By default, this box's own. */
  key?: string;
}

export interface RecoveryRequest extends Source {
  /** By default, the last. */
  backup?: string;
  /** By default, the whole box. */
  user?: string;
  as?: string;
  replace?: boolean;
}

export interface Recovered {
  backup: string;
  taken_at: string;
  /** Null for the whole box, after which the daemon starts anew. */
  user: string | null;
  notes: string[];
}

interface Parts extends Household {
  meta: Meta;
  audit: Audit;
  log: Log;
  shop: Workshop;
  snapshots: Snapshots;
  destination: Destination;
  eraseAsRoot(folder: string, name: string): Promise<void>;
  isFull(): boolean;
  /** Closes the daemon and starts it again. */
  restart(): void;
}

const LONGEST_AUDIT_DAYS = 36_500;

/** An admin's way back from a backup, for the whole box or one person. Nothing changes until all of it is read. */
export class Recovery {
  readonly job: Job;
  readonly #parts: Parts;
  #restarting = false;
  #sweeping: Promise<void> | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.job = new Job(parts.meta, 'restore');
  }

  list(source: Source, signal: AbortSignal): Promise<BackupItem[]> {
    return this.#open(source, async (archive) => backupsIn(await archive.list(signal)));
  }

  async run(request: RecoveryRequest, actor: User | undefined, report: Work['report']): Promise<Recovered> {
    if (this.#restarting)
      throw new BerthError('conflict', 'A restore has just ended, and Berth is starting anew.');
    if (request.user === undefined) this.#requireEmpty(request);
    return this.job.run(report, async (work) => {
      await this.sweep();
      try {
        return await this.#open(request, async (archive) => {
          work.report({ message: 'Opening the repository' });
          return this.#restore(archive, await archive.list(work.signal), request, actor, work);
        });
      } finally {
        if (this.#restarting) this.#parts.restart();
        else await this.sweep();
      }
    });
  }

  /** Erases what a restore left, which may be root's. */
  sweep(): Promise<void> {
    // One at a time, or that of the daemon's start could erase what a new restore has brought.
    this.#sweeping ??= this.#erase().finally(() => {
      this.#sweeping = undefined;
    });
    return this.#sweeping;
  }

  async #erase(): Promise<void> {
    const { data, eraseAsRoot } = this.#parts;
    if (!existsSync(data.restoring)) return;
    await rm(data.restoring, { recursive: true, force: true }).catch(() =>
      eraseAsRoot(data.root, basename(data.restoring)),
    );
  }

  async #restore(
    archive: Archive,
    all: Snapshot[],
    request: RecoveryRequest,
    actor: User | undefined,
    work: Work,
  ): Promise<Recovered> {
    const { data, audit, users, log } = this.#parts;
    const { backup, user, as, replace = false } = request;
    const report: Work['report'] = (progress) => {
      if (this.#parts.isFull())
        throw new BerthError(
          'disk_full',
          "The backup does not fit on the data folder's disk. Nothing was changed.",
        );
      work.report(progress);
    };
    const unpacking = { ...work, report, archive, into: new DataFolder(data.restoring) };
    const facts = ({ closing }: Chosen) => ({ backup: closing.round, taken_at: closing.taken_at });
    if (user !== undefined) {
      const { userId, ...chosen } = choosePerson(all, backup, user);
      const notes = await restorePerson(
        this.#parts,
        { ...unpacking, ...chosen },
        { userId, username: as ?? user, replace },
      );
      const subject = users.byId(userId);
      audit.record('security.user_restored', { actor, subject, details: facts(chosen) });
      return { ...facts(chosen), user: subject?.username ?? user, notes };
    }
    const chosen = chooseBox(all, backup);
    const notes = await restoreBox(this.#parts, { ...unpacking, ...chosen }, (db) => {
      this.#requireEmpty(request);
      new Audit(db, log, LONGEST_AUDIT_DAYS).record('security.box_restored', {
        actor,
        details: facts(chosen),
      });
    });
    this.#restarting = true;
    return { ...facts(chosen), user: null, notes };
  }

  #open<T>({ from, key }: Source, work: (archive: Archive) => Promise<T>): Promise<T> {
    const { data, shop, snapshots, destination } = this.#parts;
    if (from === undefined) return snapshots.use(work);
    const place = from === 'backup' ? destination.get() : from;
    requireFolder(place);
    return work(
      new Archive(shop, {
        ...place,
        key: key === undefined ? recoveryKey(data.recoveryKeyFile) : parseRecoveryKey(key),
      }),
    );
  }

  #requireEmpty({ replace }: RecoveryRequest): void {
    const { users, spaces } = this.#parts;
    if (replace || (users.list().length === 0 && spaces.all('folder').length === 0)) return;
    throw new BerthError(
      'conflict',
      "This box has accounts or folders. With --replace, all that it holds moves to the data folder's trash, and the backup takes its place.",
    );
  }
}

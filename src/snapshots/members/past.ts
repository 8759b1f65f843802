import type { DataFolder } from '../../core/data-folder.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { EVERYONE } from '../../core/names.ts';
import { DAY_MS, timestamp } from '../../core/time.ts';
import type { EntryType, Stat } from '../../files/backend.ts';
import type { Files } from '../../files/files.ts';
import { childOf, quoted, shown } from '../../namespace/paths.ts';
import type { User } from '../../policy/principal.ts';
import type { Database } from '../../store/database.ts';
import { spacePart, userPart } from '../parts.ts';
import { TOP } from '../restic/archive.ts';
import type { SavedEntry } from '../restic/entry.ts';
import type { Faults } from '../restic/run.ts';
import type { Snapshot } from '../restic/snapshot.ts';
import { faultsInWords } from '../round.ts';
import type { Snapshots } from '../snapshots.ts';
import { Lane } from './lane.ts';
import { isAlike, isOutOfReach, type Origin, originOf } from './origin.ts';

export interface SnapshotItem {
  id: string;
  taken_at: string;
  reason: Snapshot['reason'];
}

export interface PastEntry {
  name: string;
  type: EntryType;
  size: number;
  modified_ms: number;
  /** How it compares with what is there today. A folder is `present` whatever has changed inside it. */
  now: 'missing' | 'changed' | 'present';
}

export interface PastListing {
  snapshot: SnapshotItem;
  path: string;
  type: EntryType;
  /** A folder's content, or else the one thing at the path. */
  entries: PastEntry[];
  truncated: boolean;
}

const ID_LENGTH = 8;

/** What a member can see of the snapshots of their home, folders and projects. */
export class Past {
  readonly #parts: { db: Database; data: DataFolder; snapshots: Snapshots };
  readonly #looks = new Lane(2);
  readonly #takes = new Lane(1);

  constructor(parts: { db: Database; data: DataFolder; snapshots: Snapshots }) {
    this.#parts = parts;
  }

  /** Newest first. */
  async list(files: Files, user: User, path: string): Promise<{ area: string; snapshots: SnapshotItem[] }> {
    const origin = originOf(files, user, path);
    return { area: shown(origin.area.at), snapshots: (await this.#visible(origin, user)).map(itemOf) };
  }

  /** `id` may be `latest`. */
  async find(origin: Origin, user: User, id: string): Promise<Snapshot> {
    const all = await this.#visible(origin, user);
    const found = id === 'latest' ? all[0] : all.find((each) => itemOf(each).id === id.toLowerCase());
    if (found) return found;
    const has =
      all.length === 0 ? 'no snapshot yet' : 'no such snapshot. List its snapshots to see their ids';
    throw new BerthError('not_found', `${quoted(origin.area.at)} has ${has}.`);
  }

  async browse(files: Files, user: User, id: string, path: string): Promise<PastListing> {
    const origin = originOf(files, user, path);
    const snapshot = await this.find(origin, user, id);
    const [top, ...inside] = await this.#looks.run(user.id, files.signal, () =>
      this.#read(files, origin, snapshot),
    );
    if (!top) throw notInSnapshot(origin, snapshot);

    const isFolder = top.type === 'directory';
    const saved = (isFolder ? inside.slice(0, LIMITS.browsedEntries) : [top])
      .map((entry) => ({ ...entry, segments: entry.segments.slice(1) }))
      .filter(
        ({ segments }) =>
          !isOutOfReach(files, { area: origin.area, segments, path: childOf(origin.area.at, ...segments) }),
      );
    const names = saved.map(({ segments }) => String(segments.at(-1)));
    const today = await files
      .reach(origin.area)
      .stat(isFolder ? origin.segments : origin.segments.slice(0, -1), names)
      // The folder is gone, or something else has its name.
      .catch(() => []);
    files.signal.throwIfAborted();
    return {
      snapshot: itemOf(snapshot),
      path: shown(origin.path),
      type: top.type,
      entries: saved.map((entry, index) => entryOf(entry, today[index])),
      truncated: inside.length > LIMITS.browsedEntries,
    };
  }

  /** It takes write access, since it fills the disk. */
  async take(files: Files, user: User, path: string): Promise<SnapshotItem & { area: string }> {
    const { db, data, snapshots } = this.#parts;
    const origin = originOf(files, user, path);
    const isOwn = origin.part === `user:${user.id}`;
    if (!isOwn && !origin.area.writable)
      throw new BerthError(
        'read_only',
        `${quoted(origin.area.at)} is read-only for you. It is saved every day.`,
      );
    const { snapshot, faults } = await this.#takes.run(user.id, files.signal, async () => {
      const today = (await snapshots.of(origin.part)).filter(({ taken_at }) => taken_at > timestamp(-DAY_MS));
      if (today.length >= LIMITS.snapshotsPerDay)
        throw new BerthError(
          'rate_limited',
          `${quoted(origin.area.at)} has had ${today.length} snapshots within a day, which is the most.`,
        );
      const part = isOwn ? userPart(data, user) : spacePart(db, data, origin.area.id);
      if (!part) throw new BerthError('not_found', `${quoted(origin.area.at)} was deleted.`);
      return snapshots.takePart(part, files.signal);
    });
    if (faults.count > 0) throw incomplete(files, origin, faults);
    return { ...itemOf(snapshot), area: shown(origin.area.at) };
  }

  /** What was deleted from a folder before somebody joined it stays unknown to them. */
  async #visible({ part }: Origin, user: User): Promise<Snapshot[]> {
    const all = await this.#parts.snapshots.of(part);
    const ofAnApp = this.#parts.db
      .prepare('SELECT 1 FROM users WHERE id = ? AND made_by_app IS NOT NULL')
      .get(user.id);
    // "Everyone" was those who had an account then, and never those of an app.
    return all.filter(
      ({ readers, taken_at }) =>
        readers.includes(user.id) || (readers.includes(EVERYONE) && !ofAnApp && user.created_at <= taken_at),
    );
  }

  #read({ signal }: Files, { saved }: Origin, snapshot: Snapshot): Promise<SavedEntry[]> {
    return this.#parts.snapshots.use(async (archive) => {
      const entries = [];
      for await (const entry of archive.entries(snapshot, saved, { deep: false, signal }))
        if (entries.push(entry) > LIMITS.browsedEntries + 1) break;
      return entries;
    });
  }
}

export function itemOf({ id, taken_at, reason }: Snapshot): SnapshotItem {
  return { id: id.slice(0, ID_LENGTH), taken_at, reason };
}

export function notInSnapshot({ path }: Origin, { taken_at }: Snapshot): BerthError {
  return new BerthError(
    'not_found',
    `${quoted(path)} is not in the snapshot of ${taken_at}. Try another one.`,
  );
}

function incomplete(files: Files, { area, saved }: Origin, faults: Faults): BerthError {
  const top = `${TOP}/${saved[0]}/`;
  const named = faults.items
    .filter((item) => item.startsWith(top))
    .map((item) => childOf(area.at, ...item.slice(top.length).split('/')))
    .filter((path) => !files.hides(path))
    .map((path) => `\n${quoted(path)}`);
  return new BerthError(
    'snapshot_failed',
    `The snapshot of ${quoted(area.at)} was taken, but ${faultsInWords(faults)}${named.join('')}`,
  );
}

function entryOf(saved: SavedEntry, now: Stat | undefined): PastEntry {
  return {
    name: String(saved.segments.at(-1)),
    type: saved.type,
    size: saved.size,
    modified_ms: saved.modifiedMs,
    now: now ? (isAlike(saved, now) ? 'present' : 'changed') : 'missing',
  };
}

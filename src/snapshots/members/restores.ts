import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { BerthError } from '../../core/errors.ts';
import { newId } from '../../core/ids.ts';
import { makeOwnedFolder, type Owner } from '../../core/owner.ts';
import type { Files } from '../../files/files.ts';
import { HostBackend } from '../../files/host/backend.ts';
import type { Namespace } from '../../files/namespaces.ts';
import { within } from '../../files/room.ts';
import { Trash, type TrashOptions } from '../../files/trash.ts';
import { shown } from '../../namespace/paths.ts';
import type { MountArea } from '../../namespace/view.ts';
import type { User } from '../../policy/principal.ts';
import { progressOf, type Work } from '../job.ts';
import type { Extraction } from '../restic/archive.ts';
import type { Snapshot } from '../restic/snapshot.ts';
import type { Snapshots } from '../snapshots.ts';
import { type Differences, differences, type Wish } from './differences.ts';
import { Journal, type Step } from './journal.ts';
import { Lane } from './lane.ts';
import { merge, type Staged } from './merge.ts';
import { alone } from './mounted.ts';
import { originOf } from './origin.ts';
import { itemOf, notInSnapshot, type Past, type SnapshotItem } from './past.ts';

export interface RestoreRequest {
  snapshot: string;
  path: string;
  to?: string;
  only_missing?: boolean;
}

export interface Restored {
  /** For the undo. Null if nothing had to change. */
  id: string | null;
  snapshot: SnapshotItem;
  path: string;
  /** Files and whole folders that were missing, and those whose present version went to the trash. */
  added: number;
  replaced: number;
  skipped: number;
}

interface Parts {
  snapshots: Snapshots;
  past: Past;
  trash: TrashOptions;
  isFull(): boolean;
}

/** A member's way back from a snapshot. A restore deletes nothing, and can be undone. */
export class Restores {
  readonly #parts: Parts;
  readonly #lane = new Lane(2);
  /** Only counts. Restores into one place wait for each other before they reach the lane. */
  readonly #requests = new Lane(Infinity);

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  restore(
    namespace: Namespace,
    user: User,
    request: RestoreRequest,
    report: Work['report'],
  ): Promise<Restored> {
    return this.#requests.run(user.id, namespace.files.signal, () =>
      this.#restore(namespace, user, request, report),
    );
  }

  async #restore(
    namespace: Namespace,
    user: User,
    request: RestoreRequest,
    report: Work['report'],
  ): Promise<Restored> {
    const { files } = namespace;
    const origin = originOf(files, user, request.path);
    const snapshot = await this.#parts.past.find(origin, user, request.snapshot);
    const destination = await files.locate(request.to ?? request.path, { follow: false });
    const wish = { origin, destination, onlyMissing: request.only_missing ?? false };
    const [id, steps] = [Trash.newId(), [] as Step[]];

    const skipped = await alone(files, destination, async ({ area, segments }) => {
      const staging = join(area.backstage, 'staging', newId());
      try {
        const found = await this.#lane.run(user.id, files.signal, () =>
          this.#compare(files, wish, snapshot, report),
        );
        if (found.patterns.length === 0) return found.skipped;
        const { owner, trashRoomOf } = this.#parts.trash;
        // On its way to a linked directory it lies in the data folder.
        await within(files.roomOf(area) ?? trashRoomOf?.(area.id), found.bytes, async () => {
          const extraction = {
            snapshot,
            folder: origin.saved.slice(0, -1),
            only: found.patterns,
            into: staging,
            signal: files.signal,
          };
          await this.#lane.run(user.id, files.signal, () => this.#bringOut(extraction, report));
          report({ message: 'Putting it in place' });
          await merge(namespace, wish, stagedIn(staging, wish, area, owner), owner, steps);
        });
        return found.skipped;
      } finally {
        await rm(staging, { recursive: true, force: true });
        await new Journal(area.backstage).save(
          id,
          { segments, snapshot_taken_at: snapshot.taken_at, restored_by: user.id },
          steps,
        );
      }
    });
    const replaced = steps.filter((step) => step.replaced).length;
    return {
      id: steps.length > 0 ? id : null,
      snapshot: itemOf(snapshot),
      path: shown(destination.path),
      added: steps.length - replaced,
      replaced,
      skipped,
    };
  }

  async #compare(files: Files, wish: Wish, snapshot: Snapshot, report: Work['report']): Promise<Differences> {
    report({ message: 'Comparing' });
    const found = await this.#parts.snapshots.use((archive) =>
      differences(
        files,
        wish,
        archive.entries(snapshot, wish.origin.saved, { deep: true, signal: files.signal }),
      ),
    );
    if (found) return found;
    throw notInSnapshot(wish.origin, snapshot);
  }

  async #bringOut(extraction: Omit<Extraction, 'owners'>, report: Work['report']): Promise<void> {
    const { snapshots, trash, isFull } = this.#parts;
    makeOwnedFolder(extraction.into, trash.owner);
    const step = { message: 'Reading the snapshot' };
    report(step);
    function onProgress(done: number, total: number): void {
      if (isFull())
        throw new BerthError(
          'disk_full',
          "The box's disk is too full for this restore. Try one folder at a time.",
        );
      report(progressOf(step, done, total));
    }
    await snapshots.use((archive) => archive.extract({ ...extraction, owners: 'agent', onProgress }));
  }
}

function stagedIn(root: string, { origin, destination }: Wish, area: MountArea, owner: Owner): Staged {
  return {
    area,
    backend: new HostBackend({ root, owner }),
    segments: origin.saved.slice(-1),
    path: destination.path,
  };
}

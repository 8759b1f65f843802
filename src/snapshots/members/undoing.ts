import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Files } from '../../files/files.ts';
import type { Namespace } from '../../files/namespaces.ts';
import { Trash, type TrashOptions } from '../../files/trash.ts';
import { childOf, shown } from '../../namespace/paths.ts';
import type { Work } from '../job.ts';
import { Journal, type Step } from './journal.ts';
import { fingerprintOf } from './merge.ts';
import { alone, type Mounted, mounted } from './mounted.ts';

export interface RestoreItem {
  id: string;
  path: string;
  restored_at: string;
  restored_by: string | null;
  snapshot_taken_at: string;
  items: number;
}

export interface Undone {
  undone: number;
  /** The first of those that stay as they are: they were changed since, or what they replaced has left the trash. */
  kept: string[];
  kept_count: number;
}

interface Parts {
  trash: TrashOptions;
  usernameOf(id: string): string | undefined;
}

const KEPT_NAMED = 20;
const STEPS_A_REPORT = 100;

/** Takes a member's restore back, by its journal. */
export class Undoing {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Those that can still be undone in the mount of `path`, newest first. */
  async list(files: Files, path: string): Promise<RestoreItem[]> {
    const { area } = await rootOf(files, path);
    files.permit(area.at, 'read');
    const journal = new Journal(area.backstage);
    const items = [];
    for (const id of await journal.ids()) {
      const note = await journal.note(id).catch(() => undefined);
      if (!note || files.hides(childOf(area.at, ...note.segments))) continue;
      items.push({
        id,
        path: shown(childOf(area.at, ...note.segments)),
        restored_at: Trash.deletedAt(id).toISOString(),
        restored_by: this.#parts.usernameOf(note.restored_by) ?? null,
        snapshot_taken_at: note.snapshot_taken_at,
        items: note.items,
      });
    }
    return items;
  }

  async undo(namespace: Namespace, path: string, id: string, report: Work['report']): Promise<Undone> {
    const { files } = namespace;
    return alone(files, await rootOf(files, path), async ({ area }) => {
      const journal = new Journal(area.backstage);
      const [note, steps] = [await journal.note(id), await journal.steps(id)];
      const left = new Set(steps);
      try {
        for (const [done, step] of steps.toReversed().entries()) {
          if (done % STEPS_A_REPORT === 0)
            report({ message: 'Undoing', step: done + 1, steps: steps.length });
          // A step that stays as it is never waits.
          await nextTurn();
          if (await this.#undoStep(namespace, area, step)) left.delete(step);
        }
      } finally {
        await journal.save(id, note, [...left]);
      }
      const kept = [...left]
        .map(({ segments }) => childOf(area.at, ...segments))
        .filter((each) => !files.hides(each));
      return {
        undone: steps.length - left.size,
        kept: kept.slice(0, KEPT_NAMED).map(shown),
        kept_count: left.size,
      };
    });
  }

  async #undoStep({ files, deletions }: Namespace, area: Mounted['area'], step: Step): Promise<boolean> {
    const path = childOf(area.at, ...step.segments);
    const place = files.hides(path)
      ? undefined
      : await files.locate(path, { follow: false }).catch(() => undefined);
    files.signal.throwIfAborted();
    if (place?.path !== path) return false;
    if (place.stat && (await fingerprintOf(place)) !== step.fingerprint) return false;
    const trash = new Trash(area, this.#parts.trash);
    if (step.replaced && !(await trash.note(step.replaced).catch(() => undefined))) return false;
    if (place.stat) await deletions.delete(path, place.stat.type === 'directory');
    if (step.replaced) await deletions.restore(area.at, step.replaced);
    return true;
  }
}

async function rootOf(files: Files, path: string): Promise<Mounted> {
  return mounted(await files.locate((await files.locate(path)).area.at));
}

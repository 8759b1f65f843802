import { setImmediate as nextTurn } from 'node:timers/promises';
import { BerthError } from '../core/errors.ts';
import { MIB } from '../core/limits.ts';
import { paced } from '../core/paced.ts';
import { folderOf } from './entries.ts';
import type { Cause, Change } from './history.ts';
import type { NoteStore } from './store.ts';
import { type StepOptions, stepFor } from './undo-step.ts';

export interface UndoOptions extends Pick<StepOptions, 'force' | 'quote'> {
  cause: Cause;
  /** Told how many are undone for good, while more are left. */
  onProgress?(count: number): void;
}

/** What is undone in one go, while other requests wait. */
const SLICE = { changes: 500, bytes: 4 * MIB };

/**
 * Takes one change back, as a new change. For a folder that was made or deleted, also what went with it, a slice at
 * a time: if a later slice fails, the same undo goes on from there. Nobody else may change the store meanwhile.
 */
export async function undo(
  store: () => NoteStore,
  change: Change,
  options: UndoOptions,
): Promise<{ outermost: Change; count: number }> {
  const hasContent = change.type === 'directory' && change.action !== 'move';
  const left = [change, ...(hasContent ? store().history.below(change) : [])].sort((a, b) => a.id - b.id);
  if (left.length > 1) await rehearse(store, left.toReversed(), options);
  const cause = { ...options.cause, batch: batchOf(store(), change) };
  let first: Change | undefined;
  let count = 0;
  for (;;) {
    const notes = store();
    for (const each of notes.atomically(() => undoSlice(notes, left, { ...options, cause }), {
      keepsHistory: true,
    })) {
      if (!first || each.path.length < first.path.length) first = each;
      count++;
    }
    if (left.length === 0) break;
    options.onProgress?.(count);
    await nextTurn();
  }
  const { history } = store();
  // After a resumption, the folder itself may have come back the first time.
  const top = first && history.isUndone(change.id) ? change : first;
  const outermost = store().atomically(() => top && history.undoOf(top.id));
  if (outermost) return { outermost, count };
  throw new BerthError('conflict', `That change to ${options.quote(change.path)} is already undone.`);
}

/** Throws what would refuse a later slice, while the first is not yet done. */
export async function rehearse(
  store: () => NoteStore,
  changes: Change[],
  options: StepOptions,
): Promise<void> {
  const [gone, coming] = [new Set<string>(), new Set<string>()];
  const isMissing = (path: string): boolean => path !== '' && !coming.has(path) && !store().entries.at(path);
  let bytes = 0;
  for await (const change of paced(changes)) {
    const { brings, deletes } = stepFor(store(), change, { ...options, gone }) ?? {};
    if (deletes) gone.add(deletes);
    for (let path = brings?.path ?? ''; isMissing(path); path = folderOf(path)) coming.add(path);
    bytes += brings?.bytes ?? 0;
  }
  store().requireRoom(coming.size, bytes);
}

/** The same for an undo and its resumption, so that they can be taken back together. */
function batchOf({ history }: NoteStore, { id }: Change): string {
  const last = history.undoOf(id);
  return last && history.isUndone(id) ? last.batch : `undo of ${id} after ${last?.id ?? 0}`;
}

/** Takes the newest changes off `left`, and gives those that it undid. */
function undoSlice(store: NoteStore, left: Change[], options: UndoOptions): Change[] {
  const done: Change[] = [];
  const { bytes } = store.entries.totals();
  for (let seen = 0; seen < SLICE.changes; seen++) {
    const change = Math.abs(store.entries.totals().bytes - bytes) < SLICE.bytes && left.pop();
    if (!change) break;
    const step = stepFor(store, change, options);
    step?.run({ ...options.cause, undoes: change.id });
    if (step) done.push(change);
  }
  return done;
}

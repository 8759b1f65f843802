import { setImmediate as nextTurn } from 'node:timers/promises';
import { BerthError } from '../core/errors.ts';
import { MIB } from '../core/limits.ts';
import { revert } from './delta.ts';
import type { Cause, Change } from './history.ts';
import type { NoteStore } from './store.ts';

export interface UndoOptions {
  cause: Cause;
  /** Go back to the earlier text even if that drops later changes. They stay in the history. */
  force: boolean;
  /** Words a path for the user. */
  quote(path: string): string;
  /** Told how many are undone for good, while more are left. */
  onProgress?(count: number): void;
}

const FORCE_HINT = 'Undo the later changes first, or set force to drop them';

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
  let first: Change | undefined;
  let count = 0;
  for (;;) {
    const notes = store();
    for (const each of notes.atomically(() => undoSlice(notes, left, options), { keepsHistory: true })) {
      if (!first || each.path.length < first.path.length) first = each;
      count++;
    }
    if (left.length === 0) break;
    options.onProgress?.(count);
    await nextTurn();
  }
  const outermost = store().atomically(() => first && store().history.undoOf(first.id));
  if (!outermost) throw conflict(`That change to ${options.quote(change.path)} is already undone.`);
  return { outermost, count };
}

/** Takes the newest changes off `left`, and gives those that it undid. */
function undoSlice(store: NoteStore, left: Change[], options: UndoOptions): Change[] {
  const done: Change[] = [];
  const { bytes } = store.entries.totals();
  for (let seen = 0; seen < SLICE.changes; seen++) {
    const change = Math.abs(store.entries.totals().bytes - bytes) < SLICE.bytes && left.pop();
    if (!change) break;
    if (store.history.isUndone(change.id)) continue;
    if (undoOne(store, change, { ...options, cause: { ...options.cause, undoes: change.id } }))
      done.push(change);
  }
  return done;
}

/** False if things already are as the undo would leave them. */
function undoOne(store: NoteStore, change: Change, options: UndoOptions): boolean {
  if (change.action === 'delete') return bringBack(store, change, options);
  const { cause, force, quote } = options;
  const entry = store.entries.byId(change.note_id);
  if (!entry) {
    if (change.action === 'create') return false;
    throw conflict(`${quote(change.path)} has been deleted since. Undo that first.`);
  }

  if (change.from_path !== null) {
    if (entry.path === change.from_path) return false;
    requireFree(store, change.from_path, options);
    if (change.from_path.startsWith(`${entry.path}/`)) {
      throw conflict(`${quote(entry.path)} cannot go back inside itself. Undo its later moves first.`);
    }
    store.move(cause, entry.path, change.from_path);
    return true;
  }

  const current = store.entries.text(entry.id);
  const { before, after } = store.history.textsAround(change, current);
  if (change.action === 'create') {
    if (current !== after && !force) throw forcible(`${quote(entry.path)} has changed since.`);
    if (!store.entries.isEmpty(entry.path)) {
      throw conflict(`${quote(entry.path)} holds notes that came later. Move or delete them first.`);
    }
    store.delete(cause, entry.path);
    return true;
  }

  if (current === before) return false;
  const text = force ? before : revert(before, after, current);
  if (text === undefined) {
    throw forcible(`The same part of ${quote(entry.path)} has changed since.`);
  }
  store.write(cause, entry.path, text);
  return text !== current;
}

function bringBack(store: NoteStore, change: Change, options: UndoOptions): boolean {
  const { note_id: id, path, type } = change;
  if (store.entries.byId(id)) return false;
  if (type === 'directory' && store.entries.at(path)?.type === 'directory') return false;
  requireFree(store, path, options);
  store.create(options.cause, { id, path, type }, store.history.textsAround(change, '').before);
  return true;
}

function requireFree({ entries }: NoteStore, path: string, { quote }: UndoOptions): void {
  const found = entries.at(path) ?? entries.above(path);
  if (found && (found.path === path || found.type === 'file')) {
    throw conflict(`${quote(found.path)} is in the way, and is never replaced. Move or delete it first.`);
  }
}

function forcible(message: string): BerthError {
  return new BerthError('conflict', `${message} ${FORCE_HINT}.`, { details: { can_force: true } });
}

function conflict(message: string): BerthError {
  return new BerthError('conflict', message);
}

import { BerthError } from '../core/errors.ts';
import { revert } from './delta.ts';
import type { Cause, Change } from './history.ts';
import type { NoteStore } from './store.ts';

export interface UndoOptions {
  cause: Cause;
  /** Go back to the earlier text even if that drops later changes. They stay in the history. */
  force: boolean;
  /** Words a path for the user. */
  quote(path: string): string;
}

const FORCE_HINT = 'Undo the later changes first, or set force to drop them';

/** Takes one change back, as a new change. For a folder that was made or deleted, also what went with it. */
export function undo(
  store: NoteStore,
  change: Change,
  options: UndoOptions,
): { outermost: Change; count: number } {
  return store.atomically(() => {
    const hasContent = change.type === 'directory' && change.action !== 'move';
    const standing = [change, ...(hasContent ? store.history.below(change) : [])]
      .filter(({ id }) => !store.history.isUndone(id))
      .sort((a, b) => b.id - a.id);
    const done = standing.filter((each) =>
      undoOne(store, each, { ...options, cause: { ...options.cause, undoes: each.id } }),
    );
    const [first] = done.sort((a, b) => a.path.length - b.path.length);
    const outermost = first && store.history.undoOf(first.id);
    if (!outermost) throw conflict(`That change to ${options.quote(change.path)} is already undone.`);
    return { outermost, count: done.length };
  });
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

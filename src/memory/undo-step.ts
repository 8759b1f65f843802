import { BerthError } from '../core/errors.ts';
import { revert } from './delta.ts';
import type { Cause, Change } from './history.ts';
import type { NoteStore } from './store.ts';

export interface StepOptions {
  /** Go back to the earlier text even if that drops later changes. They stay in the history. */
  force: boolean;
  /** Words a path for the user. */
  quote(path: string): string;
  /** Paths to count as deleted already. */
  gone?: Set<string>;
}

export interface Step {
  run(cause: Cause): unknown;
  brings?: { path: string; bytes: number };
  deletes?: string;
}

const FORCE_HINT = 'Undo the later changes first, or set force to drop them';

/** What would take one change back, or nothing if things already are so. It only reads, and throws any conflict. */
export function stepFor(store: NoteStore, change: Change, options: StepOptions): Step | undefined {
  if (store.history.isUndone(change.id)) return undefined;
  if (change.action === 'delete') return bringBack(store, change, options);
  const { force, quote, gone } = options;
  const entry = store.entries.byId(change.note_id);
  if (!entry) {
    if (change.action === 'create') return undefined;
    throw conflict(`${quote(change.path)} has been deleted since. Undo that first.`);
  }
  const { path } = entry;
  if (change.from_path !== null) return moveBack(store, path, change.from_path, options);

  const current = store.entries.text(entry.id);
  const { before, after } = store.history.textsAround(change, current);
  if (change.action === 'create') {
    if (current !== after && !force) throw forcible(`${quote(path)} has changed since.`);
    if (store.entries.inside(path).some((each) => !gone?.has(each.path))) {
      throw conflict(`${quote(path)} holds notes that came later. Move or delete them first.`);
    }
    return { run: (cause) => store.delete(cause, path), deletes: path };
  }

  if (current === before) return undefined;
  const text = force ? before : revert(before, after, current);
  if (text === undefined) throw forcible(`The same part of ${quote(path)} has changed since.`);
  return text === current ? undefined : { run: (cause) => store.write(cause, path, text) };
}

function bringBack(store: NoteStore, change: Change, options: StepOptions): Step | undefined {
  const { note_id: id, path, type } = change;
  if (store.entries.byId(id)) return undefined;
  if (type === 'directory' && store.entries.at(path)?.type === 'directory') return undefined;
  requireFree(store, path, options);
  const text = store.history.textsAround(change, '').before;
  return {
    run: (cause) => store.create(cause, { id, path, type }, text),
    brings: { path, bytes: Buffer.byteLength(text) },
  };
}

function moveBack(store: NoteStore, from: string, to: string, options: StepOptions): Step | undefined {
  if (from === to) return undefined;
  requireFree(store, to, options);
  if (to.startsWith(`${from}/`)) {
    throw conflict(`${options.quote(from)} cannot go back inside itself. Undo its later moves first.`);
  }
  return { run: (cause) => store.move(cause, from, to) };
}

function requireFree({ entries }: NoteStore, path: string, { quote }: StepOptions): void {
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

import { BerthError } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import type { Action, Cause, Change } from '../memory/history.ts';
import type { Meaning } from '../memory/meaning/meaning.ts';
import { searchNotes } from '../memory/meaning/search.ts';
import type { FoundNotes } from '../memory/search/search.ts';
import type { NoteStore } from '../memory/store.ts';
import type { NoteStores, Scope } from '../memory/stores.ts';
import { undo } from '../memory/undo.ts';
import { childOf, HOME, normalise, quoted, shown } from '../namespace/paths.ts';
import { MEMORY_ROOTS, route } from '../namespace/router.ts';
import type { MemoryArea } from '../namespace/view.ts';
import type { Backend } from './backend.ts';
import { at } from './faults.ts';
import type { Files } from './files.ts';
import { memoryBackend } from './memory-backend.ts';

export interface MemoryChange {
  /** Such as `user-12` or `shared-7`. */
  id: string;
  action: Action;
  type: Change['type'];
  path: string;
  /** Of a move. */
  from: string | null;
  author: string;
  /** Tells a deleted account from a new one of the same name. */
  author_id: string;
  changed_at: string;
  undoes: string | null;
  /** Of a deleted folder whose undo stopped part of the way. The same undo brings back the rest. */
  partly_undone: boolean;
}

export interface MemoryOptions {
  notes: NoteStores;
  usernameOf(id: string): string | undefined;
}

/** What one user can do with memory beyond the file tools. A store is reached only through their view. */
export class Memory {
  readonly #files: Files;
  readonly #userId: string;
  readonly #options: MemoryOptions;

  constructor(files: Files, userId: string, options: MemoryOptions) {
    this.#files = files;
    this.#userId = userId;
    this.#options = options;
  }

  /** For `Files`, which has resolved the area. All that it changes is one batch in the history. */
  backend(area: MemoryArea): Backend {
    let cause: Cause | undefined;
    return memoryBackend(
      () => this.#store(area),
      () => {
        cause ??= this.#cause();
        return cause;
      },
    );
  }

  /** Without a scope, in every store that the user has. */
  search(query: string, scope: Scope | undefined, limit: number, meaning: Meaning): Promise<FoundNotes> {
    const areas = () =>
      scope
        ? [this.#locate(MEMORY_ROOTS[scope]).area]
        : this.#files.view().filter((area) => area.kind === 'memory');
    return searchNotes(meaning, {
      userId: this.#userId,
      query,
      limit,
      sources: () =>
        areas().map((area) => ({ scope: area.scope, root: shown(area.at), store: this.#store(area) })),
      admit: (path) => this.#files.mayRead(`${HOME}/${path}`),
    });
  }

  /** Newest first. `path` is a store, a folder or a note, which need not exist any more. */
  history(path: string, limit: number, before?: string): { changes: MemoryChange[]; truncated: boolean } {
    const { area, inside } = this.#locate(path);
    this.#files.permit(normalise(path), 'read');
    const page = { before: before === undefined ? Infinity : parseId(before).number, limit: limit + 1 };
    const changes = this.#store(area).history.about(inside, page);
    return {
      changes: changes
        .slice(0, limit)
        .filter((change) => !pathsOf(area, change).some((each) => this.#files.hides(each)))
        .map((change) => this.#describe(area, change)),
      truncated: changes.length > limit,
    };
  }

  /** With the note's text on each side of it: null where there was no note. */
  change(id: string): MemoryChange & { before: string | null; after: string | null } {
    const { area, change } = this.#find(id);
    for (const path of pathsOf(area, change)) this.#files.permit(path, 'read');
    const { entries, history } = this.#store(area);
    const { before, after } = history.textsAround(change, entries.text(change.note_id));
    const isNote = change.type === 'file';
    return {
      ...this.#describe(area, change),
      before: isNote && change.action !== 'create' ? before : null,
      after: isNote && change.action !== 'delete' ? after : null,
    };
  }

  /** Gives the change that the undo is in turn, and how many notes and folders it touched. */
  async undo(id: string, force: boolean): Promise<{ change: MemoryChange; count: number }> {
    // The whole store is locked, since the note may have moved and a folder has many.
    const root = await this.#files.locate(MEMORY_ROOTS[parseId(id).scope]);
    const work = async (): ReturnType<Memory['undo']> => {
      const { area, change } = this.#find(id);
      for (const path of pathsOf(area, change)) this.#files.permit(path, 'write');
      const quote = (path: string): string => quoted(childOf(area.at, path));
      const store = (): NoteStore => this.#store(area);
      let done = 0;
      const onProgress = (count: number): void => {
        done = count;
      };
      try {
        const options = { cause: this.#cause(), force, quote, onProgress };
        const { outermost, count } = await at(root.path, () => undo(store, change, options));
        await store().catchUp();
        return { change: this.#describe(area, outermost), count };
      } catch (error) {
        if (done === 0 || !(error instanceof BerthError)) throw error;
        const message = `${done} notes and folders were undone. The next step failed: ${error.message}`;
        const { code, details } = error;
        throw new BerthError(code, `${message} Undo ${id} again for the rest.`, { details });
      }
    };
    return this.#files.change([root], work, { seeThrough: true });
  }

  #locate(path: string): { area: MemoryArea; inside: string } {
    const { area, segments, path: absolute } = route(this.#files.view(), normalise(path));
    if (area.kind === 'memory') return { area, inside: segments.join('/') };
    throw new BerthError(
      'invalid_input',
      `${quoted(absolute)} is not in memory. Give a path in user-memory/ or shared-memory/.`,
    );
  }

  #find(id: string): { area: MemoryArea; change: Change } {
    const { scope, number } = parseId(id);
    const { area } = this.#locate(MEMORY_ROOTS[scope]);
    const change = this.#store(area).history.byId(number);
    if (change) return { area, change };
    throw new BerthError('not_found', `There is no change ${id}. The history lists those that are kept.`);
  }

  #store({ scope }: MemoryArea): NoteStore {
    this.#files.signal.throwIfAborted();
    return this.#options.notes.get(scope, this.#userId);
  }

  #cause(): Cause {
    const id = this.#userId;
    return { author_id: id, author_name: this.#options.usernameOf(id) ?? id, batch: newId(), undoes: null };
  }

  #describe(area: MemoryArea, change: Change): MemoryChange {
    const { scope, at } = area;
    const { id, action, type, path, from_path, author_id, author_name, changed_ms, undoes } = change;
    return {
      id: `${scope}-${id}`,
      action,
      type,
      path: shown(childOf(at, path)),
      from: from_path === null ? null : shown(childOf(at, from_path)),
      author: this.#options.usernameOf(author_id) ?? author_name,
      author_id,
      changed_at: new Date(changed_ms).toISOString(),
      undoes: undoes === null ? null : `${scope}-${undoes}`,
      partly_undone: this.#store(area).history.isPartlyUndone(change),
    };
  }
}

function pathsOf({ at }: MemoryArea, { path, from_path }: Change): string[] {
  return (from_path === null ? [path] : [path, from_path]).map((each) => childOf(at, each));
}

function parseId(id: string): { scope: Scope; number: number } {
  const [, scope, number] = /^(user|shared)-(\d{1,15})$/.exec(id) ?? [];
  if (scope === 'user' || scope === 'shared') return { scope, number: Number(number) };
  throw new BerthError(
    'invalid_input',
    'A change has an id such as user-12 or shared-7. The history lists them.',
  );
}

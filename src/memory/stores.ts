import type { MemoryArea } from '../namespace/view.ts';
import type { Database } from '../store/database.ts';
import type { UserDatabases } from '../store/user-databases.ts';
import { NoteStore } from './store.ts';

export type Scope = MemoryArea['scope'];

/** The shared store, and each user's own. */
export class NoteStores {
  readonly #system: Database;
  readonly #users: UserDatabases;
  readonly #stores = new WeakMap<Database, NoteStore>();

  constructor(system: Database, users: UserDatabases) {
    this.#system = system;
    this.#users = users;
  }

  /** It checks no membership. Ask again after each `await`, since a user's database may have been closed. */
  get(scope: Scope, userId: string): NoteStore {
    const db = scope === 'shared' ? this.#system : this.#users.get(userId);
    const known = this.#stores.get(db);
    if (known) return known;
    const store = new NoteStore(db);
    this.#stores.set(db, store);
    // A stop may have cut its indexing short.
    void store.catchUp();
    return store;
  }
}

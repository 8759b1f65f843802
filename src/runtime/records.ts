import type { Database } from '../store/database.ts';

interface Row {
  waiting_since: number | null;
  notice: string | null;
}

/** What the runtime must remember about one computer across a crash. Reads come from memory. */
export class ComputerRecord {
  readonly #db: Database;
  readonly #id: string;
  #row: Row;

  constructor(db: Database, id: string) {
    this.#db = db;
    this.#id = id;
    this.#row = db
      .prepare<[string], Row>('SELECT waiting_since, notice FROM computers WHERE id = ?')
      .get(id) ?? {
      waiting_since: null,
      notice: null,
    };
  }

  /** When a recreate first had to wait for the user's processes. */
  startWaiting(): number {
    const since = this.#row.waiting_since ?? Date.now();
    this.#save({ waiting_since: since });
    return since;
  }

  stopWaiting(): void {
    this.#save({ waiting_since: null });
  }

  /** Leaves a message for the user's next command. */
  leaveNotice(notice: string): void {
    this.#save({ notice });
  }

  takeNotice(): string | null {
    const { notice } = this.#row;
    this.#save({ notice: null });
    return notice;
  }

  erase(): void {
    this.#db.prepare('DELETE FROM computers WHERE id = ?').run(this.#id);
    this.#row = { waiting_since: null, notice: null };
  }

  #save(change: Partial<Row>): void {
    const row = { ...this.#row, ...change };
    if (row.waiting_since === this.#row.waiting_since && row.notice === this.#row.notice) return;
    this.#db
      .prepare('INSERT OR REPLACE INTO computers (id, waiting_since, notice) VALUES (?, ?, ?)')
      .run(this.#id, row.waiting_since, row.notice);
    this.#row = row;
  }
}

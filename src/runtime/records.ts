import { timestamp } from '../core/time.ts';
import type { Database } from '../store/database.ts';
import type { Mounted } from './drift.ts';

export interface Recreation {
  at: string;
  reasons: string[];
}

interface Row {
  waiting_since: number | null;
  notice: string | null;
  mounts_start: string | null;
  mounts: string | null;
  last_recreate: string | null;
  power: 'awake' | 'asleep' | null;
  always_awake: number;
}

const EMPTY: Row = {
  waiting_since: null,
  notice: null,
  mounts_start: null,
  mounts: null,
  last_recreate: null,
  power: null,
  always_awake: 0,
};

/** The computers that a boot starts. */
export function recordedAwake(db: Database): string[] {
  return db
    .prepare<[], string>("SELECT id FROM computers WHERE power = 'awake' OR always_awake")
    .pluck()
    .all();
}

/** What the runtime must remember about one computer across a crash. Reads come from memory. */
export class ComputerRecord {
  readonly #db: Database;
  readonly #id: string;
  #row: Row;

  constructor(db: Database, id: string) {
    this.#db = db;
    this.#id = id;
    this.#row = db.prepare<[string], Row>('SELECT * FROM computers WHERE id = ?').get(id) ?? EMPTY;
  }

  /** How Berth last left it, a shutdown apart. Null if it has never run. */
  get power(): Row['power'] {
    return this.#row.power;
  }

  notePower(power: 'awake' | 'asleep'): void {
    this.#saveIfAble('power', power);
  }

  get alwaysAwake(): boolean {
    return this.#row.always_awake === 1;
  }

  setAlwaysAwake(always: boolean): void {
    this.#save('always_awake', Number(always));
  }

  /** When a recreate first had to wait for the user's processes. */
  startWaiting(): number {
    const since = this.#row.waiting_since ?? Date.now();
    this.#saveIfAble('waiting_since', since);
    return since;
  }

  stopWaiting(): void {
    this.#saveIfAble('waiting_since', null);
  }

  /** Leaves a message for the user's next command. */
  leaveNotice(notice: string | null): void {
    this.#saveIfAble('notice', notice);
  }

  get lastRecreate(): Recreation | null {
    return JSON.parse(this.#row.last_recreate ?? 'null');
  }

  noteRecreate(reasons: string[]): void {
    this.#saveIfAble('last_recreate', JSON.stringify({ at: timestamp(), reasons }));
  }

  takeNotice(): string | null {
    const { notice } = this.#row;
    this.leaveNotice(null);
    return notice;
  }

  mounts(start: string): Mounted | undefined {
    return this.#row.mounts_start === start ? JSON.parse(this.#row.mounts ?? 'null') : undefined;
  }

  saveMounts(start: string, mounts: Mounted): void {
    this.#write({ ...this.#row, mounts_start: start, mounts: JSON.stringify(mounts) });
  }

  erase(): void {
    this.#db.prepare('DELETE FROM computers WHERE id = ?').run(this.#id);
    this.#row = EMPTY;
  }

  /** A full disk must not stop a revocation or a start, so this never fails. */
  #saveIfAble<Column extends keyof Row>(column: Column, value: Row[Column]): void {
    try {
      this.#save(column, value);
    } catch {
      this.#row = { ...this.#row, [column]: value };
    }
  }

  #save<Column extends keyof Row>(column: Column, value: Row[Column]): void {
    if (this.#row[column] !== value) this.#write({ ...this.#row, [column]: value });
  }

  #write(row: Row): void {
    this.#db
      .prepare(
        `INSERT OR REPLACE INTO computers
         VALUES (@id, @waiting_since, @notice, @mounts_start, @mounts, @last_recreate, @power, @always_awake)`,
      )
      .run({ ...row, id: this.#id });
    this.#row = row;
  }
}

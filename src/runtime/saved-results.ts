import { LIMITS } from '../core/limits.ts';
import type { Database } from '../store/database.ts';
import type { Request } from './channel/channel.ts';
import { type ListedProcess, listingSchema, type Report, reportSchema } from './reports.ts';

export interface Finished {
  listed: ListedProcess;
  report: Report;
}

/** Output is scrubbed only on its way to a caller, so at rest it may hold a secret. */
export interface Sealing {
  seal(plain: string, row: string[]): string;
  open(sealed: string, row: string[]): Buffer;
}

/** The results of finished background commands, kept when Berth stops or replaces the idle container that had them. */
export class SavedResults {
  readonly #db: Database;
  readonly #computer: string;
  readonly #sealing: () => Sealing;

  constructor(db: Database, computer: string, sealing: () => Sealing) {
    this.#db = db;
    this.#computer = computer;
    this.#sealing = sealing;
  }

  /** The oldest make room. */
  add(finished: Finished[]): void {
    if (finished.length === 0) return;
    const insert = this.#db.prepare('INSERT OR IGNORE INTO saved_results VALUES (?, ?, ?, ?)');
    const trim = this.#db.prepare(
      `DELETE FROM saved_results WHERE rowid IN
       (SELECT rowid FROM saved_results WHERE computer = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)`,
    );
    this.#db.transaction(() => {
      for (const { listed, report } of finished) {
        const id = listed.process_id;
        insert.run(this.#computer, id, this.#seal(id, listed), this.#seal(id, report));
      }
      trim.run(this.#computer, LIMITS.backgroundJobs);
    })();
  }

  list(): ListedProcess[] {
    return this.#db
      .prepare<[string], { id: string; listed: string }>(
        'SELECT id, listed FROM saved_results WHERE computer = ? ORDER BY rowid',
      )
      .all(this.#computer)
      .flatMap(({ id, listed }) => this.#open<ListedProcess>(id, listed) ?? []);
  }

  /** As from the guest, output is given once. */
  take(id: string): Report | undefined {
    const sealed = this.#db
      .prepare<[string, string], string>('SELECT report FROM saved_results WHERE computer = ? AND id = ?')
      .pluck()
      .get(this.#computer, id);
    const report = sealed === undefined ? undefined : this.#open<Report>(id, sealed);
    if (!report) return undefined;
    this.#db
      .prepare('UPDATE saved_results SET report = ? WHERE computer = ? AND id = ?')
      .run(this.#seal(id, { ...report, stdout: { head: '' }, stderr: { head: '' } }), this.#computer, id);
    return report;
  }

  erase(): void {
    this.#db.prepare('DELETE FROM saved_results WHERE computer = ?').run(this.#computer);
  }

  #seal(id: string, value: object): string {
    return this.#sealing().seal(JSON.stringify(value), ['saved_results', this.#computer, id]);
  }

  /** Undefined if its key was given up for lost. */
  #open<Value>(id: string, sealed: string): Value | undefined {
    try {
      return JSON.parse(this.#sealing().open(sealed, ['saved_results', this.#computer, id]).toString());
    } catch {
      return undefined;
    }
  }
}

/** Copies an idle guest's results, and leaves them there. */
export async function readFinished(ask: (request: Request) => Promise<unknown>): Promise<Finished[]> {
  const finished: Finished[] = [];
  for (const listed of listingSchema.parse(await ask({ op: 'list' })).processes)
    finished.push({ listed, report: reportSchema.parse(await ask({ op: 'peek', id: listed.process_id })) });
  return finished;
}

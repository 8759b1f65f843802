import type { Database } from '../store/database.ts';

/** A folder or a project has only `files` and `trash`. `container` includes deleted files that are still open. */
export const PARTS = ['files', 'installs', 'skills', 'database', 'container', 'trash'] as const;
export type Part = (typeof PARTS)[number];
export type Parts = Record<Part, number>;

/** What is known of one user's own data, one folder or one project. */
export interface Figure {
  parts: Parts;
  complete: boolean;
  measuredAt: string | null;
  /** It may have changed since it was measured. */
  stale: boolean;
  /** Held for writes through Berth that are under way. */
  claimed: number;
  /** What the last measuring no longer found. It may only have moved to where that had already been. */
  gone: number;
  /** Counts up, so that a measuring can tell whether one came while it ran. */
  changes: number;
  /** While a container can write to it: the volume's `written` when the figure was last true. */
  exposedAt?: number;
  /** The volume's `freed` when it was last measured for a write that did not seem to fit. */
  shortAt?: number;
}

interface Row {
  parts: string;
  complete: number;
  measured_at: string | null;
  stale: number;
}

export function noParts(): Parts {
  return { files: 0, installs: 0, skills: 0, database: 0, container: 0, trash: 0 };
}

export function sum(amounts: number[]): number {
  return amounts.reduce((total, amount) => total + amount, 0);
}

/** The figures, each read on first use and saved in batches, so that neither a start nor a write waits for them. */
export class Ledger {
  readonly #db: Database;
  readonly #figures = new Map<string, Figure>();
  readonly #unsaved = new Set<string>();
  readonly #read;
  readonly #write;

  constructor(db: Database) {
    this.#db = db;
    this.#read = db.prepare<[string], Row>('SELECT * FROM disk_use WHERE id = ?');
    this.#write = db.prepare(`
      INSERT OR REPLACE INTO disk_use SELECT @id, @bytes, @parts, @complete, @measuredAt, @stale
      WHERE EXISTS (SELECT 1 FROM users WHERE id = @id) OR EXISTS (SELECT 1 FROM spaces WHERE id = @id)`);
  }

  get(id: string): Figure {
    let figure = this.#figures.get(id);
    if (!figure) {
      const row = this.#read.get(id);
      figure = {
        parts: { ...noParts(), ...JSON.parse(row?.parts ?? '{}') },
        complete: row?.complete !== 0,
        measuredAt: row?.measured_at ?? null,
        stale: row?.stale !== 0,
        claimed: 0,
        gone: 0,
        changes: 0,
      };
      this.#figures.set(id, figure);
    }
    return figure;
  }

  update(id: string, change: Partial<Figure>): void {
    Object.assign(this.get(id), change);
    this.#unsaved.add(id);
  }

  /** An estimate, which holds until the next measuring. */
  add(id: string, part: Part, bytes: number): void {
    const { parts } = this.get(id);
    this.update(id, { parts: { ...parts, [part]: Math.max(0, parts[part] + bytes) }, stale: true });
  }

  used(ids: string[], part?: Part): number {
    return sum(
      ids.map((id) => this.get(id).parts).map((all) => (part ? all[part] : sum(Object.values(all)))),
    );
  }

  gone(ids: string[]): number {
    return sum(ids.map((id) => this.get(id).gone));
  }

  staleIds(): string[] {
    return this.#db.prepare<[], string>('SELECT id FROM disk_use WHERE stale').pluck().all();
  }

  /** As last saved. */
  totals(): Record<'user' | 'folder' | 'project', number> {
    const rows = this.#db
      .prepare<[], [string, number]>(
        "SELECT ifnull(kind, 'user'), sum(bytes) FROM disk_use LEFT JOIN spaces USING (id) GROUP BY 1",
      )
      .raw()
      .all();
    return { user: 0, folder: 0, project: 0, ...Object.fromEntries(rows) };
  }

  /** What fails, as on a full disk, is tried again the next time. */
  save(): void {
    if (this.#unsaved.size === 0) return;
    this.#db.transaction(() => {
      for (const id of this.#unsaved) {
        const { parts, complete, measuredAt, stale } = this.get(id);
        const flags = { complete: Number(complete), stale: Number(stale) };
        this.#write.run({ id, bytes: this.used([id]), parts: JSON.stringify(parts), measuredAt, ...flags });
      }
    })();
    this.#unsaved.clear();
  }
}

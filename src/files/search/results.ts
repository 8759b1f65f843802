import { LIMITS } from '../../core/limits.ts';
import { shown } from '../../namespace/paths.ts';
import { type Gap, Gaps } from '../gaps.ts';
import type { Query } from './query.ts';

/** A matching line, or one beside it. */
export interface Row {
  path: string;
  line: number;
  text: string;
  isMatch: boolean;
}

export interface Found {
  rows: Row[];
  /** There may be more matches than these. */
  truncated: boolean;
  notices: string[];
}

/** How much of a long line is shown. */
export const LINE_CHARACTERS = 400;

/** Gathers one search's rows from all its sources, up to its limits. Paths come in absolute. */
export class Results {
  readonly #query: Query;
  readonly #mayRead: (path: string) => boolean;
  readonly #rows: Row[] = [];
  readonly #notices: string[] = [];
  readonly #gaps = new Gaps();
  #matches = 0;
  #bytes = 0;
  #stopped = false;

  constructor(query: Query, mayRead: (path: string) => boolean) {
    this.#mayRead = mayRead;
    this.#query = query;
  }

  get stopped(): boolean {
    return this.#stopped;
  }

  add(row: Row): void {
    if (this.#stopped || !this.#mayRead(row.path)) return;
    const path = shown(row.path);
    this.#bytes += Buffer.byteLength(path + row.text) + 8;
    if (row.isMatch && this.#matches === this.#query.limit)
      this.stop('There are more matches. Narrow the pattern, path or glob, or raise limit.');
    else if (this.#bytes > LIMITS.pageBytes)
      this.stop('There is more than fits in a reply. Narrow the pattern, path or glob, or lower context.');
    else {
      this.#rows.push({ ...row, path });
      if (row.isMatch) this.#matches++;
    }
  }

  stop(why: string): void {
    if (!this.#stopped) this.note(why);
    this.#stopped = true;
  }

  note(notice: string): void {
    this.#notices.push(notice);
  }

  /** Something was passed over that may hold a match. */
  missed(path: string, why: Gap): void {
    if (this.#mayRead(path)) this.#gaps.add(path, why);
  }

  finish(): Found {
    // The lines that led up to a match which no longer fitted.
    const last = this.#rows.findLast(({ isMatch }) => isMatch);
    const kept = this.#rows.findLastIndex(
      ({ path, line }) => path === last?.path && line <= last.line + this.#query.context,
    );
    const rows = this.#rows
      .slice(0, kept + 1)
      .sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
    return { rows, truncated: this.#stopped, notices: [...this.#gaps.notices(), ...this.#notices] };
  }
}

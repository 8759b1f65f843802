import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RE2JS } from 're2js';
import { decode } from '../../core/encoding.ts';
import { hasCode } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { childOf } from '../../namespace/paths.ts';
import type { EntryType } from '../backend.ts';
import { at } from '../faults.ts';
import type { Files } from '../files.ts';
import { globMatcher } from '../glob.ts';
import { HEAD_BYTES } from '../text/format.ts';
import { kindOf } from '../text/kinds.ts';
import { clip, linesOf } from '../text/lines.ts';
import { readerOf } from '../text/reader.ts';
import { type Place, walk } from '../walk.ts';
import { compile, type Query, SKIPPED_FOLDERS } from './query.ts';
import { LINE_CHARACTERS, type Results } from './results.ts';

const TURN_MS = 5;
/** A line costs at most its length times the pattern's size, and cannot be interrupted. */
const STEPS_PER_LINE = 10_000_000;

/** Searches in the daemon, through any back end. It is slower than ripgrep, and takes turns with other requests. */
export class Scanner {
  readonly #files: Files;
  readonly #query: Query;
  readonly #results: Results;
  readonly #pattern: RE2JS;
  readonly #wanted: (path: string) => boolean;
  #deadline: number | undefined;
  #turnEnds = 0;

  /** Refuses a bad pattern or glob. */
  constructor(files: Files, query: Query, results: Results) {
    this.#files = files;
    this.#query = query;
    this.#results = results;
    this.#pattern = compile(query);
    this.#wanted = query.glob === undefined ? () => true : globMatcher(query.glob);
  }

  /** The glob is read from `root`, which is the place itself or a folder above it. */
  async scan(place: Place, type: EntryType, root: string): Promise<void> {
    if (type === 'file') return this.#scanFile(place);
    const enter = ({ trail }: { trail: string[] }): boolean =>
      this.#query.includeIgnored || !SKIPPED_FOLDERS.includes(trail.at(-1) ?? '');
    const missed = this.#results.missed.bind(this.#results);
    for await (const entry of walk(place, { files: this.#files, enter, missed })) {
      if (this.#turnIsOver()) await this.#giveWay();
      if (this.#results.stopped) return;
      if (entry.type !== 'file' || !this.#wanted(entry.path.slice(childOf(root, '').length))) continue;
      await this.#scanFile(entry).catch((error: unknown) => {
        this.#files.signal.throwIfAborted();
        // A file that went away since it was listed has no matches.
        if (hasCode(error, 'not_found')) return;
        if (!hasCode(error, 'forbidden', 'conflict', 'engine_unavailable', 'image_unavailable')) throw error;
        this.#results.missed(entry.path, 'unreadable');
      });
    }
  }

  async #scanFile(file: Place): Promise<void> {
    const { path } = file;
    const { context } = this.#query;
    const longest = Math.floor(STEPS_PER_LINE / this.#pattern.programSize());
    const before: string[] = [];
    let line = 0;
    let shownUntil = 0;
    let cut = false;
    const show = (number: number, text: string, column?: number): void =>
      this.#results.add({
        path,
        line: number,
        text: clip(text, LINE_CHARACTERS, column),
        isMatch: column !== undefined,
      });

    for (const text of await at(path, () => this.#linesOf(file))) {
      if (this.#turnIsOver()) await this.#giveWay();
      if (this.#results.stopped) break;
      line++;
      cut ||= text.length > longest;
      const column = this.#find(text.slice(0, longest));
      if (column !== undefined) {
        for (const [index, earlier] of before.entries()) show(line - before.length + index, earlier);
        before.length = 0;
        shownUntil = line + context;
      }
      if (line <= shownUntil) show(line, text, column);
      else if (before.push(text) > context) before.shift();
    }
    if (cut) this.#results.missed(path, 'large');
  }

  #find(text: string): number | undefined {
    // `test` is much the quicker, and the place matters only in a line that must be cut.
    if (!this.#pattern.test(text)) return undefined;
    const matcher = text.length > LINE_CHARACTERS ? this.#pattern.matcher(text) : undefined;
    return matcher?.find() ? matcher.start() : 0;
  }

  async #linesOf({ backend, segments, path }: Place): Promise<Iterable<string>> {
    const opened = await backend.open(segments);
    try {
      const { size } = opened.stat;
      const reader = readerOf(opened, this.#files.signal);
      if (kindOf(path, await reader.peek(HEAD_BYTES), size <= HEAD_BYTES).is !== 'text') return [];
      if (size > LIMITS.wholeTextBytes) this.#results.missed(path, 'large');
      const bytes = await reader.peek(LIMITS.wholeTextBytes);
      const kind = kindOf(path, bytes, size <= LIMITS.wholeTextBytes);
      if (kind.is !== 'text') return [];
      const { bomBytes, charset, newline } = kind.format;
      return linesOf(decode(bytes.subarray(bomBytes), charset), newline);
    } finally {
      await opened.close();
    }
  }

  #turnIsOver(): boolean {
    return performance.now() >= this.#turnEnds;
  }

  async #giveWay(): Promise<void> {
    await nextTurn();
    this.#files.signal.throwIfAborted();
    const now = performance.now();
    this.#turnEnds = now + TURN_MS;
    this.#deadline ??= now + LIMITS.searchSeconds * 1000;
    if (now > this.#deadline)
      this.#results.stop(
        `The search stopped after ${LIMITS.searchSeconds} seconds. Narrow the path or glob.`,
      );
  }
}

import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import { LIMITS } from '../core/limits.ts';
import type { StreamName } from '../runtime/channel/call.ts';

const LINE_LENGTH = 500;
const KEPT_LINES = 200;
// A reader who has stalled must not make the daemon hold a flood.
const PROGRESS_LINES = 10_000;

/** A program's output as clean lines, within bounds. */
export class Transcript {
  readonly #progress: ((line: string) => void) | undefined;
  readonly #decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  readonly #partial = { stdout: '', stderr: '' };
  readonly #lines: string[] = [];
  #stdout = '';
  #count = 0;

  constructor(progress?: (line: string) => void) {
    this.#progress = progress;
  }

  add(stream: StreamName, piece: Buffer): void {
    const text = this.#decoders[stream].write(piece);
    if (stream === 'stdout' && this.#stdout.length < LIMITS.packageListBytes) this.#stdout += text;
    const lines = (this.#partial[stream] + text).split(/[\r\n]/).map((line) => line.slice(0, LINE_LENGTH));
    this.#partial[stream] = lines.pop() ?? '';
    for (const line of lines) this.#keep(line);
  }

  /** `lines` are the last ones, of both streams. */
  end(): { stdout: string; lines: string[] } {
    for (const line of Object.values(this.#partial)) this.#keep(line);
    return { stdout: this.#stdout, lines: this.#lines };
  }

  #keep(raw: string): void {
    const line = stripVTControlCharacters(raw)
      .replace(/\p{Cc}/gu, ' ')
      .trimEnd();
    // dpkg redraws this one twenty times.
    if (!line || line.startsWith('(Reading database')) return;
    if (this.#lines.push(line) > KEPT_LINES) this.#lines.shift();
    if (this.#count++ < PROGRESS_LINES) this.#progress?.(line);
  }
}

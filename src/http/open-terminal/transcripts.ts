import { LIMITS } from '../../core/limits.ts';

export interface Entry {
  type: 'stdout' | 'stderr';
  data: string;
}

/** Whole lines, and few enough that `tail` means something. */
const PIECE = /(?:[^\n]*\n|[^\n]+){1,20}/g;

/** A process gives each piece of output once. Open WebUI asks by offset, so the latest is kept here. */
export class Transcript {
  readonly command: string;
  killed = false;
  /** Set once the container has left something out. */
  cut: { file: string | null } | undefined;
  readonly #entries: Entry[] = [];
  #dropped: number;
  #characters = 0;

  /** `offset` is where its reader had come to, if an earlier transcript was let go. */
  constructor(command: string, offset = 0) {
    this.#dropped = offset;
    this.command = command;
  }

  add(type: Entry['type'], text: string): void {
    for (const data of text.match(PIECE) ?? []) this.#entries.push({ type, data });
    this.#characters += text.length;
    while (this.#characters > LIMITS.transcriptCharacters && this.#entries.length > 0) {
      this.#characters -= this.#entries.shift()?.data.length ?? 0;
      this.#dropped++;
    }
  }

  read(offset = 0, tail = Infinity): { output: Entry[]; truncated: boolean; next_offset: number } {
    const end = this.#dropped + this.#entries.length;
    const start = Math.max(offset, this.#dropped, end - tail);
    return {
      output: this.#entries.slice(start - this.#dropped),
      truncated: start > offset,
      next_offset: end,
    };
  }
}

/** The least used goes first. Its process can still be read, from where it has come to. */
export class Transcripts {
  readonly #all = new Map<string, Transcript>();

  find(userId: string, processId: string): Transcript | undefined {
    return this.#all.get(`${userId} ${processId}`);
  }

  keep(userId: string, processId: string, transcript: Transcript): void {
    const key = `${userId} ${processId}`;
    this.#all.delete(key);
    this.#all.set(key, transcript);
    const [oldest] = this.#all.keys();
    if (oldest !== undefined && this.#all.size > LIMITS.transcripts) this.#all.delete(oldest);
  }
}

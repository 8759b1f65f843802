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
    this.shrinkTo(LIMITS.transcriptCharacters);
  }

  shrinkTo(characters: number): void {
    while (this.#characters > characters && this.#entries.length > 0) {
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

/** The least used is emptied first, and stays a while to say so. Its process can still be read from where it is. */
export class Transcripts {
  readonly #all = new Map<string, Transcript>();
  readonly #filled = new Set<Transcript>();

  find(userId: string, processId: string): Transcript | undefined {
    return this.#all.get(`${userId} ${processId}`);
  }

  keep(userId: string, processId: string, transcript: Transcript): void {
    const key = `${userId} ${processId}`;
    this.#all.delete(key);
    this.#all.set(key, transcript);
    const [oldest] = this.#all.keys();
    if (oldest !== undefined && this.#all.size > LIMITS.knownTranscripts) this.#all.delete(oldest);

    this.#filled.delete(transcript);
    const [stalest] = this.#filled.add(transcript);
    if (!stalest || this.#filled.size <= LIMITS.transcripts) return;
    stalest.shrinkTo(0);
    this.#filled.delete(stalest);
  }
}

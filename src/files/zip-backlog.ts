import { once } from 'node:events';
import type { ZipFile } from 'yazl';

/** As much of yazl's own entry as is needed here. This is why package.json pins its version. */
interface Queued {
  state: number;
  doFileDataPump?: unknown;
}

const WRITTEN = 3;
const MOST_QUEUED = 128;

/**
 * Keeps yazl's list of entries short. It searches that list from its start for each entry, which takes quadratic
 * time, and writes waiting folders by recursion, which overflows the stack where nothing can catch it.
 */
export class Backlog {
  readonly #archive: ZipFile & { entries: Queued[] };
  readonly #written: Queued[] = [];

  constructor(archive: ZipFile) {
    this.#archive = archive as ZipFile & { entries: Queued[] };
  }

  async shorten(signal: AbortSignal): Promise<void> {
    if (this.#archive.entries.length >= MOST_QUEUED) await this.#empty(signal);
  }

  /** It needs them all again for the archive's index. */
  async end(signal: AbortSignal): Promise<void> {
    await this.#empty(signal);
    this.#archive.entries = this.#written;
    this.#archive.end();
  }

  async #empty(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { entries, outputStream } = this.#archive;
    while (entries.some(({ state }) => state < WRITTEN)) await once(outputStream, 'data', { signal });
    for (const entry of entries.splice(0)) {
      // It holds on to the file's streams.
      entry.doFileDataPump = undefined;
      this.#written.push(entry);
    }
  }
}

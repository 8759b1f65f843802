import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { DAY_MS } from '../../core/time.ts';
import { Trash } from '../../files/trash.ts';

export interface Step {
  /** From the root of the mount. */
  segments: string[];
  /** Of what was put there. */
  fingerprint: string;
  /** The id, in the trash, of what was there before. */
  replaced: string | null;
}

export interface RestoreNote {
  segments: string[];
  snapshot_taken_at: string;
  restored_by: string;
  items: number;
}

const NOTE = /^(\d{13}-\w+)\.json$/;

/** The recent restores of one mount, for as long as the trash keeps what they replaced. Ids are like the trash's. */
export class Journal {
  readonly #folder: string;

  constructor(backstage: string) {
    this.#folder = join(backstage, 'restores');
  }

  /** With no steps it removes the entry. */
  async save(id: string, note: Omit<RestoreNote, 'items'>, steps: Step[]): Promise<void> {
    if (steps.length === 0) return this.#remove(id);
    await mkdir(this.#folder, { recursive: true });
    await this.#write(`${id}.steps`, steps);
    await this.#write(`${id}.json`, { ...note, items: steps.length });
    const kept = await this.ids();
    for (const each of await this.#allIds()) if (!kept.includes(each)) await this.#remove(each);
  }

  /** Newest first. */
  async ids(): Promise<string[]> {
    const oldest = Date.now() - LIMITS.trashDays * DAY_MS;
    const all = await this.#allIds();
    return all.filter((id) => Trash.deletedAt(id).getTime() > oldest).slice(0, LIMITS.restoresKept);
  }

  note(id: string): Promise<RestoreNote> {
    return this.#read(id, 'json');
  }

  steps(id: string): Promise<Step[]> {
    return this.#read(id, 'steps');
  }

  async #allIds(): Promise<string[]> {
    const names = await readdir(this.#folder).catch(() => []);
    return names
      .flatMap((name) => NOTE.exec(name)?.[1] ?? [])
      .sort()
      .reverse();
  }

  async #read<Content>(id: string, ending: string): Promise<Content> {
    const text =
      NOTE.test(`${id}.json`) &&
      (await readFile(join(this.#folder, `${id}.${ending}`), 'utf8').catch(() => ''));
    if (text) return JSON.parse(text);
    throw new BerthError(
      'not_found',
      'There is no such restore here, or it was undone already. List the restores to see their ids.',
    );
  }

  async #write(name: string, content: object): Promise<void> {
    const file = join(this.#folder, name);
    await writeFile(`${file}.new`, JSON.stringify(content), { flush: true });
    await rename(`${file}.new`, file);
  }

  async #remove(id: string): Promise<void> {
    for (const ending of ['json', 'steps']) await rm(join(this.#folder, `${id}.${ending}`), { force: true });
  }
}

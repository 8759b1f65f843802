import { LIMITS } from '../../core/limits.ts';

/** A computer, as the choice of who sleeps sees it. */
export interface Sleeper {
  readonly id: string;
  /** It takes commands right now. */
  readonly up: boolean;
  readonly staysAwake: boolean;
  /** False if anything runs in it. */
  isQuiet(): Promise<boolean>;
  /** Looks again, and stops it if nothing runs and `undisturbed` still holds at the last moment. */
  sleep(undisturbed: () => boolean): Promise<boolean>;
}

export interface SleepOptions {
  /** 0 means never. */
  idleSeconds: number;
  /** 0 means no cap. */
  maxAwake: number;
}

interface Parts extends SleepOptions {
  onError(id: string, error: unknown): void;
  /** The cap is exceeded, and nobody can be put to sleep. Not called again until the cap has been met. */
  onCrowded(awake: number): void;
  now?: () => number;
}

interface Entry {
  sleeper: Sleeper;
  /** When it was last called, or last seen at work. */
  usedAt: number;
  /** The first look since then that found nothing running. So the idle time follows a job's end, not its start. */
  quietSince?: number;
  uses: number;
  looking?: Promise<void>;
}

const SHORTEST_PERIOD_MS = 100;

/** The computers that are not asleep, and the choice of which go to sleep when. It holds nothing of the others. */
export class Awake {
  readonly #parts: Parts;
  readonly #now: () => number;
  readonly #entries = new Map<string, Entry>();
  #trimming: Promise<void> = Promise.resolve();
  #crowded = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#now = parts.now ?? (() => performance.now());
  }

  /** How often to call `tick`. */
  get periodMs(): number {
    const longest = LIMITS.sleepCheckSeconds * 1000;
    return Math.max(SHORTEST_PERIOD_MS, Math.min(longest, this.#parts.idleSeconds * 100 || longest));
  }

  get count(): number {
    return this.#up().length;
  }

  ids(): string[] {
    return [...this.#entries.keys()];
  }

  has(id: string): boolean {
    return this.#entries.has(id);
  }

  add(sleeper: Sleeper): void {
    if (!this.has(sleeper.id)) this.#entries.set(sleeper.id, { sleeper, usedAt: this.#now(), uses: 0 });
  }

  remove(id: string): void {
    this.#entries.delete(id);
  }

  /** Starts its idle time again, and calls off a sleep that is being prepared. */
  touch(id: string): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    entry.usedAt = this.#now();
    entry.quietSince = undefined;
    entry.uses++;
  }

  /** Meets the cap after this one has woken, at the cost of the others. */
  makeRoomFor(id: string): Promise<void> {
    return this.#trim(({ sleeper }) => sleeper.id !== id);
  }

  async tick(): Promise<void> {
    const looks = [...this.#entries.values()].map((entry) => {
      entry.looking ??= this.#look(entry).finally(() => {
        entry.looking = undefined;
      });
      return entry.looking;
    });
    await Promise.all(looks);
    // Or the one idle computer on a crowded box would be stopped between any two of its commands.
    await this.#trim(({ usedAt }) => this.#now() - usedAt >= LIMITS.crowdedIdleSeconds * 1000);
  }

  async #look(entry: Entry): Promise<void> {
    const { sleeper, uses, quietSince } = entry;
    const { idleSeconds } = this.#parts;
    if (sleeper.staysAwake) return;
    if (quietSince !== undefined) {
      if (idleSeconds > 0 && this.#now() - quietSince >= idleSeconds * 1000) await this.#putToSleep(entry);
      return;
    }
    const quiet = await sleeper.isQuiet().catch(() => false);
    if (!quiet) this.touch(sleeper.id);
    else if (entry.uses === uses) entry.quietSince = this.#now();
  }

  /** One at a time, or two would each stop a computer for the same place. */
  #trim(mayGo: (entry: Entry) => boolean): Promise<void> {
    const { maxAwake, onCrowded } = this.#parts;
    const excess = (): number => (maxAwake > 0 && this.#entries.size > maxAwake ? this.count - maxAwake : 0);
    this.#trimming = this.#trimming.then(async () => {
      const candidates = excess() > 0 ? this.#up().filter((each) => !each.sleeper.staysAwake) : [];
      candidates.sort((a, b) => a.usedAt - b.usedAt);
      while (excess() > 0 && candidates.length > 0) {
        const some = candidates.splice(0, excess()).filter(mayGo);
        await Promise.all(some.map((entry) => this.#putToSleep(entry)));
      }
      if (excess() > 0 && !this.#crowded) onCrowded(this.count);
      this.#crowded = excess() > 0;
    });
    return this.#trimming;
  }

  async #putToSleep(entry: Entry): Promise<void> {
    const { sleeper, uses } = entry;
    try {
      if (await sleeper.sleep(() => entry.uses === uses && !sleeper.staysAwake)) return;
    } catch (error) {
      this.#parts.onError(sleeper.id, error);
    }
    this.touch(sleeper.id);
  }

  #up(): Entry[] {
    return [...this.#entries.values()].filter(({ sleeper }) => sleeper.up);
  }
}

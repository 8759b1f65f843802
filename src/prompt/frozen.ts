import { LIMITS } from '../core/limits.ts';

interface Entry<Value> {
  value: Promise<Value>;
  usedAt: number;
}

const IDLE_MS = LIMITS.promptIdleMinutes * 60_000;

/**
 * Keeps each conversation's prefix for as long as a model provider may have it cached. Rebuilding it sooner
 * would make the provider read the whole conversation again; later, that costs nothing.
 */
export class Frozen<Value> {
  /** By user and then by key, least recently used first. */
  readonly #users = new Map<string, Map<string, Entry<Value>>>();
  readonly #now: () => number;
  #sweptAt: number;

  constructor(now: () => number = Date.now) {
    this.#now = now;
    this.#sweptAt = now();
  }

  /** The promise is kept from its start, so `thaw` also discards a build that is under way. */
  get(userId: string, key: string, build: () => Promise<Value>): Promise<Value> {
    const now = this.#now();
    if (now - this.#sweptAt > IDLE_MS) this.#sweep(now);
    const entries = this.#users.get(userId) ?? new Map<string, Entry<Value>>();
    this.#users.set(userId, entries);

    const kept = entries.get(key);
    const value = kept && now - kept.usedAt < IDLE_MS ? kept.value : build();
    if (value !== kept?.value) value.catch(() => entries.get(key)?.value === value && entries.delete(key));
    entries.delete(key);
    entries.set(key, { value, usedAt: now });
    if (entries.size > LIMITS.frozenPromptsPerUser) entries.delete(entries.keys().next().value ?? key);
    return value;
  }

  /** With no user, everybody's. */
  thaw(userId?: string): void {
    if (userId === undefined) this.#users.clear();
    else this.#users.delete(userId);
  }

  forget(userId: string, isGone: (key: string) => boolean): void {
    const entries = this.#users.get(userId);
    for (const key of entries?.keys() ?? []) if (isGone(key)) entries?.delete(key);
  }

  #sweep(now: number): void {
    this.#sweptAt = now;
    for (const [userId, entries] of this.#users) {
      for (const [key, { usedAt }] of entries) if (now - usedAt >= IDLE_MS) entries.delete(key);
      if (entries.size === 0) this.#users.delete(userId);
    }
  }
}

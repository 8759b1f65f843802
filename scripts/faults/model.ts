import { type Access, type Place, SPACES, type Space } from './plan.ts';

export type Invariant = 'writes' | 'once' | 'access' | 'integrity' | 'recovery';

export class Violation extends Error {
  constructor(invariant: Invariant, detail: string) {
    super(`[${invariant}] ${detail}`);
  }
}

/** What something may be. An operation with no acknowledgement leaves it as it was, or wholly changed. */
export class Possible<T> {
  #values: Set<T>;

  constructor(value: T) {
    this.#values = new Set([value]);
  }

  get values(): T[] {
    return [...this.#values];
  }

  apply(change: (value: T) => T, acknowledged: boolean): void {
    this.#values = new Set([...(acknowledged ? [] : this.#values), ...this.values.map(change)]);
  }

  /** From now on it is what was seen. False if it could not be that. */
  settle(seen: T): boolean {
    if (!this.#values.has(seen)) return false;
    this.#values = new Set([seen]);
    return true;
  }
}

export const PLACES: Place[] = ['home', 'memory', ...SPACES];

/** All that Berth has promised to one user. They have one file in each place, which nobody else writes. */
export class Person {
  readonly index: number;
  readonly id: string;
  readonly name: Possible<string>;
  readonly files = table(PLACES, () => new Possible<string | undefined>(undefined));
  readonly access = table(SPACES, () => new Possible<Access>(null));
  /** The commands that were said to have run. */
  readonly commands = new Set<string>();
  readonly packages = new Set<string>();

  constructor(index: number, id: string, name: string) {
    this.index = index;
    this.id = id;
    this.name = new Possible(name);
  }

  /** While a rename is in doubt, this is the old name. */
  get username(): string {
    return String(this.name.values[0]);
  }

  get fileName(): string {
    return `of-${this.index}.md`;
  }

  may(access: 'read' | 'write', space: Space): boolean {
    return this.access[space].values.some((held) => held === 'write' || held === access);
  }
}

function table<Key extends string, T>(keys: readonly Key[], make: () => T): Record<Key, T> {
  return Object.fromEntries(keys.map((key) => [key, make()])) as Record<Key, T>;
}

import { createHash } from 'node:crypto';

/** Choices that depend on the seed alone. */
export class Random {
  readonly #seed: string;
  #draws = 0;

  constructor(seed: number | string) {
    this.#seed = String(seed);
  }

  below(bound: number): number {
    return (
      createHash('sha256')
        .update(`${this.#seed}/${this.#draws++}`)
        .digest()
        .readUInt32BE() % bound
    );
  }

  pick<T>(choices: readonly T[]): T {
    const choice = choices[this.below(choices.length)];
    if (choice === undefined) throw new Error('There is nothing to pick from.');
    return choice;
  }

  shuffle<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.below(left.length), 1));
  }
}

import { BerthError, hasCode } from '../../core/errors.ts';
import type { Sealer } from '../../secrets/sealer.ts';
import type { Meta } from '../../store/meta.ts';
import type { Place } from '../restic/repository.ts';

interface Stored extends Omit<Place, 'credentials'> {
  sealed: string;
}

const KEY = 'backup_destination';

/** Where the daily backup goes. Its credentials are sealed. */
export class Destination {
  readonly #meta: Meta;
  readonly #sealer: Sealer;

  constructor(meta: Meta, sealer: Sealer) {
    this.#meta = meta;
    this.#sealer = sealer;
  }

  get address(): string | undefined {
    return this.#stored()?.address;
  }

  get(): Place {
    const stored = this.#stored();
    if (!stored)
      throw new BerthError(
        'conflict',
        'Backups have no place to go yet. Name one: berth backup --to <repository>',
      );
    const { sealed, ...place } = stored;
    try {
      return {
        ...place,
        credentials: JSON.parse(this.#sealer.open(sealed, [KEY, place.address]).toString()),
      };
    } catch (error) {
      if (!hasCode(error, 'verification_failed')) throw error;
      throw new BerthError(
        'conflict',
        `The credentials for ${place.address} were lost. Give them again with berth backup --to.`,
      );
    }
  }

  set({ credentials, ...place }: Place): void {
    const sealed = this.#sealer.seal(JSON.stringify(credentials), [KEY, place.address]);
    this.#meta.set(KEY, JSON.stringify({ ...place, sealed }));
  }

  clear(): void {
    this.#meta.set(KEY, 'null');
  }

  #stored(): Stored | null {
    return JSON.parse(this.#meta.get(KEY) ?? 'null');
  }
}

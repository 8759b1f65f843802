import { randomBytes } from 'node:crypto';
import { BerthError } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import type { Database } from '../store/database.ts';
import { type KeySource, type MasterKeys, newMasterKey } from './master-key.ts';
import { KEY_BYTES, type Key, keyIdOf, Sealer } from './sealer.ts';

interface DataKey {
  id: string;
  purpose: string;
  wrapped: string;
}

/**
 * Values are sealed under data keys, and those under the master key. So a rotation rewrites a few rows of
 * system.db in one transaction, however many values there are and whichever database holds them.
 */
export class Keyring {
  readonly #db: Database;
  readonly #source: KeySource;
  #masters: MasterKeys;
  readonly #wrapper = new Sealer(
    () => this.#masters[0],
    (id) => this.#masters.find((key) => key.id === id),
  );

  /** Throws, and changes nothing, unless the source opens every data key. Finishes a rotation that has begun. */
  constructor(db: Database, source: KeySource) {
    this.#db = db;
    this.#source = source;
    const given = source.read();
    const needed = this.#dataKeys().map(({ wrapped }) => keyIdOf(wrapped));
    if (needed.some((id) => !given?.some((key) => key.id === id))) {
      throw new BerthError(
        'conflict',
        `${given ? `The master key in ${source.name} is not the one` : `${source.name} is missing, and held the master key`} ` +
          "that this data folder's secrets and conversations are encrypted with. Nothing was changed. Put that key back; or, if it is " +
          'lost for good, `berth secret forget-all` lets Berth start: it deletes the secrets and the keys of model ' +
          'providers, and the conversations so far stay unreadable.',
      );
    }
    this.#masters = given ?? [newMasterKey()];
    if (!given) source.write?.(this.#masters);
    this.#recoverLost();
    if (this.#masters.length > 1) this.#finishRotation();
  }

  /** Each purpose has data keys of its own, made on first use. */
  sealer(purpose: string): Sealer {
    const select = (condition: string) =>
      this.#db.prepare<string[], DataKey>(`SELECT * FROM data_keys WHERE purpose = ? AND ${condition}`);
    const [current, byId] = [select('NOT retired'), select('id = ? AND NOT lost')];
    return new Sealer(
      () => this.#unwrap(current.get(purpose) ?? this.#add(purpose)),
      (id) => {
        const row = byId.get(purpose, id);
        return row && this.#unwrap(row);
      },
    );
  }

  /** The file holds both keys until the database needs only the new one, so a crash at any point loses nothing. */
  rotate(): { key_id: string } {
    if (!this.#source.write) {
      throw new BerthError(
        'conflict',
        'The master key comes from a setting, which Berth cannot change. Start Berth once with ' +
          'BERTH_MASTER_KEY=new,old and from then on with the new key alone.',
      );
    }
    const masters: MasterKeys = [newMasterKey(), ...this.#masters];
    this.#source.write(masters);
    this.#masters = masters;
    this.#finishRotation();
    return { key_id: masters[0].id };
  }

  #finishRotation(): void {
    const [current] = this.#masters;
    // Retired, so that the old master key with an old backup opens nothing that is sealed from now on.
    const update = this.#db.prepare('UPDATE data_keys SET wrapped = ?, retired = 1 WHERE id = ?');
    this.#db.transaction(() => {
      for (const row of this.#dataKeys().filter(({ wrapped }) => keyIdOf(wrapped) !== current.id)) {
        update.run(this.#wrapper.seal(this.#unwrap(row).bytes, placeOf(row)), row.id);
      }
    })();
    this.#db.pragma('wal_checkpoint(TRUNCATE)');
    this.#source.write?.([current]);
    this.#masters = [current];
  }

  #recoverLost(): void {
    for (const { id, wrapped } of this.#dataKeys('lost')) {
      if (this.#masters.some((key) => key.id === keyIdOf(wrapped)))
        this.#db.prepare('UPDATE data_keys SET lost = 0 WHERE id = ?').run(id);
    }
  }

  #dataKeys(condition: 'lost' | 'NOT lost' = 'NOT lost'): DataKey[] {
    return this.#db.prepare<[], DataKey>(`SELECT * FROM data_keys WHERE ${condition}`).all();
  }

  #add(purpose: string): DataKey {
    const id = newId(8);
    const wrapped = this.#wrapper.seal(randomBytes(KEY_BYTES), placeOf({ id, purpose }));
    this.#db
      .prepare('INSERT INTO data_keys (id, purpose, wrapped) VALUES (?, ?, ?)')
      .run(id, purpose, wrapped);
    return { id, purpose, wrapped };
  }

  #unwrap(row: DataKey): Key {
    return { id: row.id, bytes: this.#wrapper.open(row.wrapped, placeOf(row)) };
  }
}

function placeOf({ id, purpose }: Omit<DataKey, 'wrapped'>): string[] {
  return ['data_keys', purpose, id];
}

import { customAlphabet } from 'nanoid';
import { networkOf } from '../core/addresses.ts';
import { tooMany } from '../core/buckets.ts';
import { BerthError } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import { MINUTE_MS, timestamp } from '../core/time.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Audit } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import type { Device } from './logins.ts';
import { BY_HASH, findByToken, type Hashed, hashOf, newToken } from './tokens.ts';
import { doneBy } from './trail.ts';
import type { Users } from './users.ts';

/** Without its code: the admin reads that off the device, and so cannot approve a stranger's by mistake. */
export interface Pairing extends Device {
  id: string;
  username: string;
  created_at: string;
  expires_at: string;
}

// Without I, L, O, 0 and 1, which are misread.
const newCode = customAlphabet('ABCDEFGHJKMNPQRSTUVWXYZ23456789', 8);
const COLUMNS = 'id, username, name, address, created_at, expires_at';
const PENDING = 'approved_for IS NULL AND expires_at > ?';

/** Devices that ask to be signed in without a password. */
export class Pairings {
  readonly #db: Database;
  readonly #users: Users;
  readonly #audit: Audit;

  constructor(db: Database, users: Users, audit: Audit) {
    this.#db = db;
    this.#users = users;
    this.#audit = audit;
  }

  /** The same for a name that nobody has, so that a stranger learns none. */
  request(username: string, device: Device): { code: string; token: string; expires_at: string } {
    const network = networkOf(device.address);
    const all = this.pending();
    refuseIfFull(
      'for this account',
      all.filter((other) => other.username === username),
      LIMITS.pairingsPerAccount,
    );
    refuseIfFull(
      'at this address',
      all.filter((other) => networkOf(other.address) === network),
      LIMITS.pairingsPerAddress,
    );
    refuseIfFull('in all', all, LIMITS.pairings);

    const made = {
      code: newCode(),
      token: newToken(),
      expires_at: timestamp(LIMITS.pairingMinutes * MINUTE_MS),
    };
    this.#db.prepare('DELETE FROM pairings WHERE expires_at <= ?').run(timestamp());
    this.#db
      .prepare('INSERT INTO pairings VALUES (?, ?, ?, ?, ?, ?, NULL, ?, ?)')
      .run(
        newId(),
        hashOf(made.token),
        made.code,
        username,
        device.name,
        device.address,
        timestamp(),
        made.expires_at,
      );
    this.#audit.recordRefusal('security.pairing_requested', `${network} ${username}`, {
      subject: this.#users.find(username),
      details: { ...device },
    });
    return made;
  }

  pending(): Pairing[] {
    return this.#db
      .prepare<[string], Pairing>(`SELECT ${COLUMNS} FROM pairings WHERE ${PENDING} ORDER BY rowid`)
      .all(timestamp());
  }

  /** The admin names the account too, or a child could ask as a parent and hand over the code. */
  approve(caller: Principal, username: string, code: string): Pairing {
    const user = this.#users.person(username);
    if (!user.active)
      throw new BerthError('conflict', `${user.username} is deactivated. Activate them first.`);
    const pairing = this.#db
      .prepare<string[], Pairing>(
        `UPDATE pairings SET approved_for = ? WHERE username = ? AND code = ? AND ${PENDING} RETURNING ${COLUMNS}`,
      )
      .get(user.id, user.username, code.toUpperCase().replace(/[\s-]/g, ''), timestamp());
    if (!pairing) {
      throw new BerthError(
        'not_found',
        `No device with this code is waiting to be ${user.username}. Check the code and the username on its screen.`,
      );
    }
    const { name, address } = pairing;
    this.#audit.record('security.device_paired', doneBy(caller, user, { name, address }));
    return pairing;
  }

  deny(caller: Principal, id: string): void {
    const pairing = this.#delete(id);
    if (!pairing) {
      throw new BerthError('not_found', 'No such device is waiting. `berth device pending` shows the ids.');
    }
    const { username, name, address } = pairing;
    this.#audit.record(
      'security.pairing_denied',
      doneBy(caller, this.#users.find(username), { name, address }),
    );
  }

  /** Nothing while the device must wait. An approval is given out once. */
  claim(token: string): { user: User; name: string } | undefined {
    const query = this.#db.prepare<
      [Buffer, string],
      Hashed<{ id: string; name: string; userId: string | null }>
    >(`SELECT hash, id, name, approved_for AS userId FROM pairings WHERE ${BY_HASH} AND expires_at > ?`);
    const found = findByToken(token, (start) => query.all(start, timestamp()));
    if (found?.userId === null) return undefined;
    const user = found && this.#users.byId(found.userId);
    if (!found || !user) {
      throw new BerthError('not_found', 'This code was denied or has expired. Ask for a new one.');
    }
    this.#delete(found.id);
    return { user, name: found.name };
  }

  #delete(id: string): Pairing | undefined {
    return this.#db
      .prepare<[string], Pairing>(`DELETE FROM pairings WHERE id = ? RETURNING ${COLUMNS}`)
      .get(id);
  }
}

function refuseIfFull(where: string, waiting: Pairing[], most: number): void {
  const [oldest] = waiting;
  if (!oldest || waiting.length < most) return;
  const seconds = Math.ceil((Date.parse(oldest.expires_at) - Date.now()) / 1000);
  throw tooMany(`devices are waiting ${where}, until an admin approves or denies one`, Math.max(1, seconds));
}

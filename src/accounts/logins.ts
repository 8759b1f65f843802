import { networkOf } from '../core/addresses.ts';
import { BerthError, hasCode } from '../core/errors.ts';
import { authorize, can, userOf } from '../policy/capabilities.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Audit } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import { Attempts } from './attempts.ts';
import { hashPassword, verifyPassword } from './passwords.ts';
import type { SignIn, SignIns, Sponsor } from './sign-ins.ts';
import { doneBy } from './trail.ts';
import type { Users } from './users.ts';

export interface Login {
  user: User;
  token: string;
  expires_at: string;
}

export type Device = Pick<SignIn, 'name' | 'address'>;

interface Parts {
  db: Database;
  users: Users;
  signIns: SignIns;
  audit: Audit;
  /** Must return at once, and never throw. */
  onLogin(user: User): void;
}

/** Signing in and out, and passwords. */
export class Logins {
  readonly #parts: Parts;
  readonly #attempts = new Attempts();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async withPassword(username: string, password: string, device: Device): Promise<Login> {
    const user = await this.#check(username, password, device.address);
    if (!user) throw new BerthError('unauthenticated', 'The username or the password is wrong.');
    if (!user.active) throw new BerthError('forbidden', 'This account is deactivated. Ask an admin.');
    return this.begin(user, 'password', device);
  }

  /** For somebody who has proved who they are. */
  begin(user: User, kind: SignIn['kind'], device: Device, sponsor?: Sponsor): Login {
    const { signIns, audit, onLogin } = this.#parts;
    const { id, token, expires_at } = signIns.start(user.id, { kind, ...device }, sponsor);
    audit.record('security.signed_in', { actor: user, details: { id, kind, ...device } });
    onLogin(user);
    return { user, token, expires_at };
  }

  list(caller: Principal, username?: string): (SignIn & { current: boolean })[] {
    return this.#parts.signIns
      .list(this.#whose(caller, username).id)
      .map((signIn) => ({ ...signIn, current: signIn.id === caller.credential?.id }));
  }

  end(caller: Principal, id: string): void {
    const { users, signIns, audit } = this.#parts;
    const owner = users.byId(signIns.ownerOf(id) ?? '');
    if (!owner || (owner.id !== caller.user?.id && !can(caller, 'admin'))) {
      throw new BerthError('not_found', 'There is no such sign-in. `berth device list` shows the ids.');
    }
    signIns.end(id);
    audit.record('security.signed_out', doneBy(caller, owner, { id }));
  }

  endAll(caller: Principal, username?: string): number {
    const user = this.#whose(caller, username);
    const ended = this.#parts.signIns.endAll(user.id);
    this.#parts.audit.record('security.signed_out', doneBy(caller, user, { everywhere: true, ended }));
    return ended;
  }

  /** The old one is always asked for, or an agent with its owner's key could sign in and approve its own calls. */
  async changePassword(
    caller: Principal,
    { current_password, password }: { current_password: string; password: string },
    { address, signal }: { address: string; signal: AbortSignal },
  ): Promise<void> {
    const user = userOf(caller);
    const before = this.#parts.users.passwordHash(user.id);
    if (before === undefined) {
      throw new BerthError('conflict', 'This account has no password yet. An admin can give it one.');
    }
    const hashed =
      (await this.#check(user.username, current_password, address)) && (await hashPassword(password));
    signal.throwIfAborted();
    if (!hashed || this.#parts.users.passwordHash(user.id) !== before) {
      throw new BerthError('forbidden', 'The current password is wrong.');
    }
    this.#replace(user, hashed, caller.credential?.id);
    this.#parts.audit.record('security.password_changed', doneBy(caller, user));
  }

  async resetPassword(
    caller: Principal,
    username: string,
    password: string,
    signal: AbortSignal,
  ): Promise<User> {
    const hashed = await hashPassword(password);
    signal.throwIfAborted();
    const user = this.#parts.users.person(username);
    this.#replace(user, hashed);
    this.#parts.audit.record('security.password_reset', doneBy(caller, user));
    return user;
  }

  #replace(user: User, hashed: string, keptSignIn?: string): void {
    const { db, users, signIns } = this.#parts;
    db.transaction(() => {
      users.setPasswordHash(user.id, hashed);
      signIns.endAll(user.id, keptSignIn);
    })();
  }

  #whose(caller: Principal, username: string | undefined): User {
    if (username === undefined || username.toLowerCase() === caller.user?.username) return userOf(caller);
    authorize(caller, 'admin');
    return this.#parts.users.get(username);
  }

  async #check(username: string, password: string, address: string): Promise<User | undefined> {
    const { users, signIns, audit } = this.#parts;
    const user = users.find(username);
    const network = networkOf(address);
    const familiar = signIns.list(user?.id ?? '').some((signIn) => networkOf(signIn.address) === network);
    // An unknown name is not recorded: it is often a password in the wrong field.
    const record = (event: 'security.sign_in_failed' | 'security.sign_in_throttled'): void =>
      audit.recordRefusal(event, `${network} ${user?.id}`, { subject: user, details: { address } });
    try {
      const forgive = this.#attempts.count({ network, username: username.toLowerCase(), familiar });
      const hashed = user && users.passwordHash(user.id);
      // Read again, since the password may have been reset while it was being checked.
      if ((await verifyPassword(hashed, password)) && user && users.passwordHash(user.id) === hashed) {
        forgive();
        return users.byId(user.id);
      }
    } catch (error) {
      if (hasCode(error, 'rate_limited')) record('security.sign_in_throttled');
      throw error;
    }
    record('security.sign_in_failed');
    return undefined;
  }
}

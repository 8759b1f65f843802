import { BerthError } from '../core/errors.ts';
import type { Packages } from '../packages/packages.ts';
import { parseSpec } from '../packages/spec.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Computer } from '../runtime/computer.ts';
import { whileBusy } from '../runtime/connector-process.ts';
import type { Holdings } from '../secrets/vault.ts';
import { launchOf } from './launch.ts';
import type { Connector, ConnectorRecords } from './records.ts';
import type { Way } from './remote-transport.ts';
import { Session } from './session.ts';

export interface SessionsParts {
  records: ConnectorRecords;
  packages: Pick<Packages, 'missing' | 'install'>;
  computerOf(userId: string): Computer;
  holdingsOf(userId: string): Holdings;
  wayFor(user: User): Way;
  scrubberFor(user: User): (text: string) => string;
}

export interface Use {
  user: User;
  name: string;
  /** The one that calls, and those that delegated to it. Absent when the member turns it on. */
  agents?: string[];
  signal: AbortSignal;
  progress?(message: string): void;
  /** Gives the connector as it is now, or throws. It is asked again after each wait. */
  admit(): Connector;
}

/** The servers that are running: at most one for each member and connector, started when it is needed. */
export class Sessions {
  readonly #parts: SessionsParts;
  readonly #byUser = new Map<string, Map<string, Session>>();

  constructor(parts: SessionsParts) {
    this.#parts = parts;
  }

  stateOf(userId: string, name: string): Session['state'] {
    return this.#byUser.get(userId)?.get(name)?.state ?? 'stopped';
  }

  async use<T>(use: Use, work: (session: Session) => Promise<T>): Promise<T> {
    const { user, signal } = use;
    if (use.admit().kind === 'stdio')
      return whileBusy(this.#parts.computerOf(user.id), signal, () => work(this.#open(use)));
    const session = this.#open(use);
    if (session.state !== 'running' || !(await session.isForgotten(signal))) return work(session);
    session.end(new BerthError('conflict', `The server of ${use.name} has lost its session. Try again.`));
    return work(this.#open(use));
  }

  /** Ends each session for which `why` has a sentence. */
  end(why: (userId: string, connector: Connector) => string | false | undefined): void {
    for (const [userId, sessions] of this.#byUser) {
      for (const [name, session] of sessions) {
        const sentence = why(userId, session.connector);
        if (!sentence) continue;
        sessions.delete(name);
        session.end(new BerthError('conflict', sentence));
      }
      if (sessions.size === 0) this.#byUser.delete(userId);
    }
  }

  #open({ user, name, agents, progress, admit }: Use): Session {
    const { records, computerOf, holdingsOf, wayFor, scrubberFor } = this.#parts;
    const connector = admit();
    const holdings = holdingsOf(user.id);
    // For a running one too, since a secret's grant is for certain agents.
    const launch = launchOf(connector, holdings, agents);
    const sessions = this.#byUser.get(user.id) ?? new Map<string, Session>();
    const known = sessions.get(name);
    if (known && known.state !== 'stopped') return known;
    const session = new Session({
      connector,
      launch,
      computer: computerOf(user.id),
      variables: holdings.variables,
      way: () => wayFor(user),
      scrubber: () => scrubberFor(user),
      prepare: (signal) => this.#install(user, connector, { signal, progress }),
      onFailure: (message) =>
        records.update(user.id, name, { error: { at: new Date().toISOString(), message } }),
    });
    this.#byUser.set(user.id, sessions.set(name, session));
    return session;
  }

  /** At every start, since the member may have removed one, or the admin added one. */
  async #install(
    user: User,
    { dependencies }: Connector,
    operation: Pick<Use, 'signal' | 'progress'>,
  ): Promise<void> {
    if (dependencies.length === 0) return;
    const { packages } = this.#parts;
    const principal: Principal = { user, scopes: [], acting: false };
    const missing = await packages.missing(principal, dependencies.map(parseSpec), operation);
    if (missing.length > 0) await packages.install(principal, missing, operation);
  }
}

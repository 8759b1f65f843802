import type { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { can, userOf } from '../policy/capabilities.ts';
import type { Policy } from '../policy/policy.ts';
import type { Principal, User } from '../policy/principal.ts';
import { type Audit, EVERYBODY } from '../store/audit.ts';
import { whyBarred } from './barred.ts';
import type { Answer } from './connection.ts';
import { type definitionSchema, splitDefinition, withKeptValues } from './definition.ts';
import { VALUES_LOST } from './launch.ts';
import type { ListedTool, Listing } from './listing.ts';
import type { Connector, ConnectorRecords } from './records.ts';
import type { Session } from './session.ts';
import type { Sessions, Use } from './sessions.ts';
import { type ConnectorStatus, statusOf } from './status.ts';

interface Parts {
  records: ConnectorRecords;
  sessions: Sessions;
  policy: Policy;
  audit: Audit;
  users: { byId(id: string): User | undefined };
}

/** An admin's list of MCP servers, and each member's use of them. */
export class Connectors {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  list(principal: Principal): ConnectorStatus[] {
    return this.#parts.records.all().map(({ name }) => this.status(principal, name));
  }

  status(principal: Principal, name: string): ConnectorStatus {
    const { records, sessions, policy } = this.#parts;
    const { user } = principal;
    const connector = records.get(name);
    return statusOf(connector, {
      forAdmin: can(principal, 'admin'),
      membership: user && records.membership(user.id, connector.name),
      state: user ? sessions.stateOf(user.id, connector.name) : 'stopped',
      problem: connector.values ? user && whyBarred(policy, user, connector) : VALUES_LOST,
    });
  }

  /** Members who have it on keep it on, and their next call starts the new one. */
  save(principal: Principal, name: string, definition: z.output<typeof definitionSchema>): ConnectorStatus {
    const { records, sessions, audit } = this.#parts;
    const whole = definition.keep_values ? withKeptValues(definition, records.get(name)) : definition;
    const { outline, values } = splitDefinition(name, whole);
    records.save(outline, values);
    sessions.end((_, connector) => connector.name === name && `An admin changed the connector ${name}.`);
    const { kind, words, host, dependencies, needs } = outline;
    // It runs in members' computers or gets their values, so they may all read of it.
    audit.record('security.connector_set', {
      actor: principal.user,
      subject: EVERYBODY,
      details: { name, kind, command: words[0], host, dependencies, needs },
    });
    return this.status(principal, name);
  }

  delete(principal: Principal, given: string): { name: string } {
    const { records, sessions, audit } = this.#parts;
    const { name } = records.get(given);
    records.delete(name);
    sessions.end((_, connector) => connector.name === name && `An admin deleted the connector ${name}.`);
    audit.record('security.connector_deleted', {
      actor: principal.user,
      subject: EVERYBODY,
      details: { name },
    });
    return { name };
  }

  /** For one that is on already, this starts it afresh and reads its tools again. A failure leaves it as it was. */
  async turnOn(
    principal: Principal,
    given: string,
    operation: Pick<Use, 'signal' | 'progress'>,
  ): Promise<ConnectorStatus> {
    const { records, sessions } = this.#parts;
    const user = userOf(principal);
    const { name } = records.get(given);
    const admit = (): Connector => this.#admit(user.id, name);
    admit();
    this.#end(user.id, name, `The connector ${name} was started afresh.`);
    let started: Session | undefined;
    try {
      await sessions.use({ user, name, admit, ...operation }, async (session) => {
        started = session;
        this.#remember(user.id, session, await session.list(operation.signal));
      });
    } catch (error) {
      started?.end(new BerthError('conflict', `The connector ${name} could not be turned on.`));
      throw error;
    }
    this.#record('security.connector_turned_on', principal, name);
    return this.status(principal, name);
  }

  /** Its dependencies stay installed. */
  turnOff(principal: Principal, given: string): ConnectorStatus {
    const { records } = this.#parts;
    const { id } = userOf(principal);
    const { name } = records.get(given);
    if (records.membership(id, name).listing) this.#record('security.connector_turned_off', principal, name);
    records.update(id, name, { listing: null, error: null });
    this.#end(id, name, `The connector ${name} was turned off.`);
    return this.status(principal, name);
  }

  /** From what is remembered, so it wakes nothing. By name. */
  toolsOf(user: User): ListedTool[] {
    const { records, policy } = this.#parts;
    return records.all().flatMap((connector) => {
      const { listing } = records.membership(user.id, connector.name);
      return listing && connector.values && !whyBarred(policy, user, connector) ? listing.tools : [];
    });
  }

  /** Throws unless the member has it on and may use it. */
  toolsIn(user: User, name: string): ListedTool[] {
    return this.#listing(user.id, this.#admit(user.id, name).name).tools;
  }

  /** Policy has let the call through. `clean` is for every text in the answer. */
  call(
    use: Omit<Use, 'admit'>,
    tool: ListedTool,
    input: Record<string, unknown>,
  ): Promise<{ answer: Answer; clean(text: string): string }> {
    const { user, name, signal } = use;
    const admit = (): Connector => {
      this.#listing(user.id, name);
      return this.#admit(user.id, name);
    };
    return this.#parts.sessions.use({ ...use, admit }, async (session) => {
      if (this.#listing(user.id, name).revision !== session.connector.revision)
        this.#remember(user.id, session, await session.list(signal));
      const current = this.#listing(user.id, name).tools.find((each) => each.name === tool.name);
      if (!current) throw new BerthError('not_found', `The connector ${name} no longer has ${tool.name}.`);
      return { answer: await session.call(current, input, signal), clean: session.cleaner() };
    });
  }

  /** Call this once a member's role, rules or access have changed. It ends what they may no longer have. */
  review(userId: string): void {
    const { sessions, policy, users } = this.#parts;
    const user = users.byId(userId);
    sessions.end((id, connector) => id === userId && whyBarred(policy, user, connector));
  }

  #admit(userId: string, name: string): Connector {
    const { records, policy, users } = this.#parts;
    const connector = records.get(name);
    const refusal = whyBarred(policy, users.byId(userId), connector);
    if (refusal) throw new BerthError('forbidden', refusal);
    if (connector.values) return connector;
    throw new BerthError('conflict', `The connector ${name} cannot start. ${VALUES_LOST}`);
  }

  #listing(userId: string, name: string): Listing & { revision: string } {
    const { listing } = this.#parts.records.membership(userId, name);
    if (listing) return listing;
    throw new BerthError(
      'not_found',
      `The connector ${name} is off. The user can run: berth connector on ${name}`,
    );
  }

  #remember(userId: string, { connector: { name, revision } }: Session, listing: Listing): void {
    const { records } = this.#parts;
    const others = records
      .all()
      .flatMap((each) => (each.name === name ? [] : (records.membership(userId, each.name).listing ?? [])));
    const count = [listing, ...others].reduce((sum, { tools }) => sum + tools.length, 0);
    if (count > LIMITS.connectorTools || others.length >= LIMITS.connectorsPerUser) {
      throw new BerthError(
        'too_large',
        `With ${name} you would have ${others.length + 1} connectors and ${count} of their tools; the most is ` +
          `${LIMITS.connectorsPerUser} and ${LIMITS.connectorTools}. Turn another off first.`,
      );
    }
    records.update(userId, name, { listing: { ...listing, revision }, error: null });
  }

  #end(userId: string, name: string, why: string): void {
    this.#parts.sessions.end((id, connector) => id === userId && connector.name === name && why);
  }

  #record(event: `security.${string}`, { user, acting }: Principal, name: string): void {
    this.#parts.audit.record(event, {
      actor: acting ? undefined : user,
      subject: user,
      details: { name, acting },
    });
  }
}

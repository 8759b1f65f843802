import type { Role } from '../core/roles.ts';
import type { Database } from '../store/database.ts';
import type { Group } from './group.ts';
import type { User } from './principal.ts';

/** Whom an agent is for: anybody with one of the roles, and each of the users. */
export interface Audience {
  roles: Role[];
  /** Usernames or ids. */
  users: string[];
}

/** The one check of whether a person may use an agent. */
export class AgentAccess {
  readonly #audienceOf: (agent: string) => Audience | undefined;
  readonly #holdersOf;

  constructor(db: Database, audienceOf: (agent: string) => Audience | undefined) {
    this.#audienceOf = audienceOf;
    this.#holdersOf = db.prepare<[string], string>('SELECT user_id FROM held_names WHERE name = ?').pluck();
  }

  /** Undefined if they may. */
  refusal(user: User, { name, agents }: Group, agent: string): string | undefined {
    if (agents && !agents.includes(agent))
      return `The security group ${name} has only these agents: ${agents.join(', ')}.`;
    const audience = this.#audienceOf(agent);
    if (!audience || audience.roles.includes(user.role) || audience.users.includes(user.id)) return undefined;
    // Berth never rewrites an admin's file. So a name follows its holder through a rename, and once a second
    // account has had it, nobody can tell which was meant.
    const holders = audience.users
      .map((each) => this.#holdersOf.all(each))
      .filter((ids) => ids.includes(user.id));
    if (holders.some((ids) => ids.length === 1)) return undefined;
    return holders.length > 0
      ? `The agent ${agent} lists a username that several accounts have had. An admin can list your id instead: ${user.id}.`
      : `The agent ${agent} is not open to you. Choose another, or ask an admin.`;
  }
}

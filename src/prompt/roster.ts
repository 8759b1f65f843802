import { BerthError, hasCode } from '../core/errors.ts';
import { suggest } from '../core/validate.ts';
import { DEFAULT_AGENT } from '../policy/origin.ts';
import type { Policy } from '../policy/policy.ts';
import type { User } from '../policy/principal.ts';
import type { AgentKind, AgentSummary } from '../tools/tool.ts';
import type { Agent, Agents } from './agents.ts';

const PROJECT_AGENT = 'project-coordinator';
const USES = { chat: 'chat with', task: 'delegate to' };

/** The agents as one person has them. */
export class Roster {
  readonly #agents: Agents;
  readonly #policy: Policy;

  constructor(agents: Agents, policy: Policy) {
    this.#agents = agents;
    this.#policy = policy;
  }

  /** With the broken ones, so that somebody tells an admin. With no user, those that have no audience of their own. */
  of(user: User | undefined): AgentSummary[] {
    return this.all().filter(({ id }) => this.#admits(user, id));
  }

  /** Whoever may use them. */
  all(): AgentSummary[] {
    return this.#agents.list().filter(({ kind }) => kind !== 'system');
  }

  ofKind(user: User | undefined, kind: AgentKind): AgentSummary[] {
    return this.of(user).filter((agent) => agent.kind === kind);
  }

  /** Throws unless the user may use it in this way. */
  get(user: User, name: string, kind: keyof typeof USES): Agent {
    const agent = this.#find(name);
    if (agent) this.#policy.requireAgent(user, agent.id);
    if (agent?.kind === kind) return agent;
    const ids = this.ofKind(user, kind).map(({ id }) => id);
    const others =
      ids.length > 0 ? `You can ${USES[kind]}: ${ids.join(', ')}.` : `You have none to ${USES[kind]}.`;
    if (agent) throw new BerthError('invalid_input', `${agent.id} is a ${agent.kind} agent. ${others}`);
    throw new BerthError(
      'not_found',
      `There is no agent ${JSON.stringify(name)}${ids.length > 0 ? ` (${suggest(name, ids)})` : `. ${others}`}`,
    );
  }

  /** The group's own choice comes first, in a project too: a child keeps their agent. */
  defaultFor(user: User, inProject: boolean): string {
    const { default_agent, agents } = this.#policy.groupOf(user);
    // Never another in its place, if it is missing or broken.
    if (default_agent && (agents?.includes(default_agent) ?? true)) return default_agent;
    const usable = this.ofKind(user, 'chat').map(({ id }) => id);
    const liked = [...(inProject ? [PROJECT_AGENT] : []), ...(agents ?? []), DEFAULT_AGENT, ...usable];
    const id = liked.find((each) => usable.includes(each));
    if (id) return id;
    throw new BerthError('forbidden', 'No agent for chat is open to you. Ask an admin.');
  }

  #find(name: string): Agent | undefined {
    try {
      return this.#agents.get(name);
    } catch (error) {
      if (hasCode(error, 'not_found')) return undefined;
      throw error;
    }
  }

  #admits(user: User | undefined, id: string): boolean {
    try {
      return user ? this.#policy.mayUseAgent(user, id) : !this.#agents.traitsOf(id).audience;
    } catch (error) {
      if (hasCode(error, 'invalid_input')) return true;
      throw error;
    }
  }
}

import { BerthError } from '../core/errors.ts';
import type { Audit } from '../store/audit.ts';
import type { AgentAccess } from './agent-access.ts';
import type { Approvals, Call } from './approvals.ts';
import { CommandChecks } from './commands/checks.ts';
import type { Group } from './group.ts';
import type { Groups } from './groups.ts';
import { HourlyCap } from './hourly-cap.ts';
import { isCutOff } from './offline.ts';
import type { Surface } from './origin.ts';
import { Permit } from './permit.ts';
import type { User } from './principal.ts';
import { Rules } from './rules.ts';

interface Parts {
  groups: Groups;
  agents: AgentAccess;
  approvals: Approvals;
  audit: Audit;
  /** Zero for no limit. */
  callsPerHour: number;
}

/** What each user's security group lets them do with the tools. */
export class Policy {
  readonly #parts: Parts & { checks: CommandChecks };
  readonly #cap: HourlyCap | undefined;

  constructor(parts: Parts) {
    this.#parts = { ...parts, checks: new CommandChecks() };
    this.#cap = parts.callsPerHour > 0 ? new HourlyCap(parts.callsPerHour) : undefined;
  }

  groupOf(user: User): Group {
    return this.#parts.groups.of(user);
  }

  mayUseAgent(user: User, agent: string): boolean {
    return !this.#parts.agents.refusal(user, this.groupOf(user), agent);
  }

  requireAgent(user: User, agent: string): void {
    const refusal = this.#parts.agents.refusal(user, this.groupOf(user), agent);
    if (refusal) throw new BerthError('forbidden', refusal);
  }

  /** A rule that allows some paths opens nothing for a tool that is not judged by its paths. */
  offers(user: User, tool: { name: string; usesPaths?: true }, surface: Surface): boolean {
    const group = this.groupOf(user);
    if (isCutOff(group, tool.name)) return false;
    const rules = Rules.of(group, tool.name, surface);
    return tool.usesPaths ? rules.offered : rules.judge({}).effect !== 'deny';
  }

  permit(call: Call, group = this.groupOf(call.user)): Permit {
    return new Permit(call, group, this.#parts);
  }

  /** For what Berth reads into a prompt, where nobody could be asked. */
  mayRead(user: User, path: string, surface: Surface): boolean {
    return (
      Rules.of(this.groupOf(user), 'read_file', surface).judge({ path, access: 'read' }).effect === 'allow'
    );
  }

  countCall(user: User): void {
    try {
      this.#cap?.take(user.id);
    } catch (error) {
      this.#parts.audit.recordRefusal('security.tool_cap_reached', user.id, { actor: user });
      throw error;
    }
  }
}

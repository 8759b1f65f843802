import { BerthError } from '../core/errors.ts';
import type { Access, Effect, PathGuard } from '../files/guard.ts';
import { isWithin, quoted, shown } from '../namespace/paths.ts';
import type { Audit } from '../store/audit.ts';
import type { AgentAccess } from './agent-access.ts';
import type { Approvals, Call } from './approvals.ts';
import type { CommandChecks } from './commands/checks.ts';
import type { CommandLine } from './commands/classify.ts';
import type { Category, Group } from './group.ts';
import { type Action, Rules, type Verdict } from './rules.ts';

const CATEGORY_WORDS: Record<Category, string> = {
  destructive_files: 'removing whole folders from the shell (delete_file has a trash)',
  destructive_disk: 'raw disk commands',
  system: 'shutting down or restarting',
  fork_bomb: 'a fork bomb',
  remote_code: 'running downloaded code unread',
  reverse_shell: 'a reverse shell',
  eval_injection: 'running generated or encoded commands',
};
const ACCESS_WORDS: Record<Access, string> = {
  read: 'using',
  write: 'changing',
  delete_tree: 'deleting all of',
};

interface Parts {
  approvals: Approvals;
  audit: Audit;
  agents: AgentAccess;
  checks: CommandChecks;
}

/** The group's rules as they apply to one call. What needs approval is gathered, and asked for all at once. */
export class Permit implements PathGuard {
  readonly #call: Call;
  readonly #group: Group;
  readonly #rules: Rules;
  readonly #parts: Parts;
  /** For each rule that asks, the places that it has asked about. */
  readonly #asked = new Map<Verdict, string[]>();
  readonly #reasons = new Set<string>();
  readonly #targets = new Set<string>();
  /** The targets of the approval that this call has used up, if it has. */
  #approved: string[] | undefined;

  /** Throws if the user may not use the agent, or the group has no such tool. */
  constructor(call: Call, group: Group, parts: Parts) {
    this.#call = call;
    this.#group = group;
    this.#parts = parts;
    this.#rules = Rules.of(group, call.tool, call.origin.surface);
    const refusal = parts.agents.refusal(call.user, group, call.origin.agent);
    if (refusal) {
      this.#recordDenial({});
      throw new BerthError('forbidden', refusal);
    }
    if (!this.#rules.offered) this.#judge({}, `the tool ${call.tool}`);
  }

  /** Undefined if no rule could refuse a path. */
  get pathGuard(): PathGuard | undefined {
    return this.#rules.watchPaths ? this : undefined;
  }

  /** For a call that is not judged by its paths. */
  whole(line?: CommandLine): void {
    this.foresee(line);
    this.settle();
  }

  /** The same, but it asks nobody: only a denial throws. */
  foresee(line?: CommandLine): void {
    this.#judge({}, `the tool ${this.#call.tool}`);
    if (!line || !this.#rules.watchCommands) return;
    for (const finding of this.#parts.checks.classify(this.#call.user.id, line))
      this.#judge(finding, CATEGORY_WORDS[finding.category], finding.path);
  }

  effectOn(path: string, access: Access): Effect {
    const verdict = this.#rules.judge({ path, access });
    return this.#approved && this.#hasAsked(verdict, path) ? 'allow' : verdict.effect;
  }

  note(path: string, access: Access, known = path): void {
    const words = known === path ? quoted(path) : `something in ${quoted(known)}`;
    this.#judge({ path, access }, `${ACCESS_WORDS[access]} ${words}`, known);
  }

  settle(): void {
    const targets = [...this.#targets].sort();
    if (
      this.#reasons.size === 0 ||
      (this.#approved && targets.every((each) => this.#approved?.includes(each)))
    )
      return;
    this.#approved = this.#parts.approvals.use(this.#call, {
      targets,
      reasons: [...this.#reasons].slice(0, 20),
    });
  }

  #hasAsked(verdict: Verdict, path = '/'): boolean {
    return this.#asked.get(verdict)?.some((place) => isWithin(path, place)) ?? false;
  }

  #judge(action: Action, words: string, target?: string): void {
    const verdict = this.#rules.judge(action);
    const { effect, reason } = verdict;
    if (effect === 'allow' || this.#hasAsked(verdict, target)) return;
    if (effect === 'ask') {
      this.#asked.set(verdict, [...(this.#asked.get(verdict) ?? []), target ?? '/']);
      this.#reasons.add(reason ?? words);
      if (target !== undefined) this.#targets.add(shown(target));
      return;
    }
    this.#recordDenial(action);
    const details = { group: this.#group.name, tool: this.#call.tool, category: action.category };
    const advice = reason ?? 'Do not look for a way round it; an admin can change the rule.';
    throw new BerthError(
      'forbidden',
      `The security group ${details.group} does not allow ${words}. ${advice}`,
      { details },
    );
  }

  #recordDenial({ category, access }: Action): void {
    const { user, tool, origin } = this.#call;
    const { surface, agent } = origin;
    this.#parts.audit.recordRefusal('security.policy_denied', `${user.id} ${tool} ${category}`, {
      actor: user,
      details: { group: this.#group.name, tool, category, surface, agent, access },
    });
  }
}

import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { INPUTS } from '../../namespace/workspace.ts';
import { userOf } from '../../policy/capabilities.ts';
import { type Agent, type Agents, hasTool } from '../../prompt/agents.ts';
import type { Roster } from '../../prompt/roster.ts';
import type { Assignment, Delegated, Delegator } from '../../tools/delegation.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import type { Placement } from '../../tools/placement.ts';
import type { Models } from '../models/models.ts';
import type { ConversationStore, StoredConversation } from '../store.ts';
import type { Turns } from '../turns.ts';
import { type Caller, mandateFor } from './caller.ts';
import type { Exchange, Exchanges } from './exchanges.ts';
import { type Answer, throughGate } from './gate.ts';
import { Progress } from './progress.ts';
import type { Runs } from './runs.ts';

interface Parts {
  runs: Runs;
  exchanges: Exchanges;
  store: ConversationStore;
  turns: Turns;
  models: Models;
  agents: Agents;
  roster: Roster;
  pipeline: Pipeline;
  placement: Placement;
}

interface Job {
  assignment: Assignment;
  caller: Caller;
  agent: Agent;
  reviewer: Agent | undefined;
}

/** What the delegate tool does. */
export class Delegations {
  readonly #parts: Parts;
  /** How many tasks each agent has from each user, so that nobody can keep it from the others. */
  readonly #load = new Map<string, number>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async run(assignment: Assignment, delegator: Delegator): Promise<Delegated> {
    const { runs, roster, models } = this.#parts;
    const user = userOf(delegator.principal);
    const caller = this.#callerOf(delegator);
    if (!caller.tools.includes('delegate') || (caller.origin.callers?.length ?? 0) >= LIMITS.delegationDepth)
      throw new BerthError('forbidden', `${caller.origin.agent} cannot delegate here. Do the task yourself.`);
    const agent = roster.get(user, assignment.agent, 'task');
    const reviewer = caller.terms.mandate?.reviewing ? undefined : this.#reviewerOf(agent, caller);
    models.forChat(caller.conversation?.model ?? null);

    const { id, maxLoad } = agent;
    const load = this.#load.get(id) ?? 0;
    if (load >= maxLoad) {
      throw new BerthError(
        'rate_limited',
        `${id} has ${load} tasks and takes ${maxLoad} at once, so this one was not begun. Do it yourself, choose another agent, or try again once a task has ended.`,
      );
    }
    this.#load.set(id, load + 1);
    try {
      return await runs.during(
        caller,
        { ...assignment, agent: id, purpose: 'task' },
        (conversation, caller) =>
          this.#carryOut({ assignment: { ...assignment, agent: id }, caller, agent, reviewer }, conversation),
      );
    } finally {
      const left = (this.#load.get(id) ?? 1) - 1;
      if (left > 0) this.#load.set(id, left);
      else this.#load.delete(id);
    }
  }

  async #carryOut(job: Job, conversation: StoredConversation): Promise<Delegated> {
    const { runs, exchanges } = this.#parts;
    const { assignment, caller, agent, reviewer } = job;
    const { id } = conversation;
    const exchange = assignment.isolated ? await exchanges.open(id, assignment, caller) : undefined;
    const mandate = mandateFor(agent, caller, { exchange: exchange?.id });
    const task = assignment.task + inputsNote(exchange);
    const work = (text: string): Promise<Answer> => runs.say(caller, conversation, mandate, text);
    const answer = reviewer
      ? await throughGate(task, {
          reviewer: reviewer.id,
          maxRevisions: agent.maxRevisions,
          work,
          review: (request) => this.#review(job, reviewer, request, { parent: id, exchange }),
        })
      : { ...(await work(task)), review: null };

    const outcome = answer.problem ? 'failed' : answer.review?.verdict === 'rejected' ? 'rejected' : 'done';
    const files = exchange ? await exchanges.collect(exchange, id, caller) : { outputs: [], refused: [] };
    return { id, agent: agent.id, outcome, ...answer, ...files };
  }

  /** It counts against no load cap: a refusal would come after the work, and that agent's cap bounds it already. */
  async #review(
    { caller, assignment }: Job,
    reviewer: Agent,
    request: string,
    { parent, exchange }: { parent: string; exchange?: Exchange },
  ): Promise<Answer> {
    const { runs } = this.#parts;
    const mandate = mandateFor(reviewer, caller, { exchange: exchange?.id, reviewing: true });
    try {
      const opening = { ...assignment, agent: reviewer.id, purpose: 'review', parent } as const;
      return await runs.during(caller, opening, async (conversation, caller) => {
        const answer = await runs.say(caller, conversation, mandate, request);
        return { ...answer, outcome: answer.problem ? 'failed' : 'done' } as const;
      });
    } catch (error) {
      if (!(error instanceof BerthError) || ['cancelled', 'interrupted'].includes(error.code)) throw error;
      return { report: '', problem: error.message };
    }
  }

  /** Before the work begins, so that a gate is never skipped for want of its reviewer. */
  #reviewerOf({ id, reviewer }: Agent, { principal }: Caller): Agent | undefined {
    try {
      return reviewer === undefined ? undefined : this.#parts.roster.get(userOf(principal), reviewer, 'task');
    } catch (error) {
      if (!(error instanceof BerthError)) throw error;
      throw new BerthError(
        error.code,
        `${id} cannot work without its reviewer; tell an admin. ${error.message}`,
      );
    }
  }

  #callerOf(delegator: Delegator): Caller {
    const { store, turns, agents, pipeline, placement } = this.#parts;
    const { principal, origin } = delegator;
    const sandbox = placement.choose(origin, 'delegate');
    if (origin.call === undefined) {
      const own = agents.list().find(({ id }) => id === origin.agent);
      const tools = pipeline.listFor(principal, origin).map(({ name }) => name);
      const allowed = tools.filter((name) => !own || (own.valid && hasTool(own, name)));
      return { ...delegator, sandbox, tools: allowed, terms: { acting: principal.acting, direct: true } };
    }
    const running = turns.running(origin.conversation ?? '');
    if (!running) throw new BerthError('cancelled', 'The turn that delegated this has ended.');
    return {
      ...delegator,
      sandbox,
      tools: running.turn.tools().map(({ name }) => name),
      terms: running.open.terms,
      conversation: store.get(running.open),
      progress: new Progress(running.turn, origin.call),
    };
  }
}

function inputsNote(exchange: Exchange | undefined): string {
  if (!exchange?.inputs.length) return '';
  return `\n\nThe inputs:\n${exchange.inputs.map((name) => JSON.stringify(`${INPUTS}/${name}`)).join('\n')}`;
}

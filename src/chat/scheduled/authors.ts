import type { Keys } from '../../accounts/keys.ts';
import type { Writers } from '../../accounts/writers.ts';
import { BerthError, hasCode } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { authorize, userOf } from '../../policy/capabilities.ts';
import type { Origin } from '../../policy/origin.ts';
import type { Principal, User } from '../../policy/principal.ts';
import { type Agents, hasTool } from '../../prompt/agents.ts';
import type { Roster } from '../../prompt/roster.ts';
import type { Author, Authorship, Caller, Job, KeyMark, PromptTask, Task } from '../../schedules/job.ts';
import type { Projects } from '../../sharing/projects.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { principalOf } from '../groups/rights.ts';
import type { Models } from '../models/models.ts';
import { keyOf, type Terms } from '../open-turns.ts';
import type { Turns } from '../turns.ts';

export interface AuthorParts {
  keys: Keys;
  writers: Writers;
  agents: Agents;
  roster: Roster;
  projects: Projects;
  pipeline: Pipeline;
  models: Models;
  turns: Turns;
}

const FOR_GOOD = new AbortController().signal;

/** Who may schedule what. One check serves when a schedule is made and before each of its runs. */
export class Authors implements Authorship {
  readonly #parts: AuthorParts;

  constructor(parts: AuthorParts) {
    this.#parts = parts;
  }

  sign({ principal, origin, byAgent }: Caller, task: Task): Author {
    const { turns, models } = this.#parts;
    const user = userOf(principal);
    authorize(principal, 'command.run');
    const inTurn = origin.call === undefined ? undefined : turns.running(origin.conversation ?? '');
    const key = this.#mark(user, inTurn ? inTurn.open.terms.key : keyOf(principal), principal.acting);
    const { surface, agent } = origin;
    const author = { surface, agent, byAgent, acting: principal.acting, key, writer: principal.writer };
    this.#check(user, author, task);
    if ('prompt' in task) models.forChat(null);
    return author;
  }

  settingOf(
    { principal, origin, byAgent }: Caller,
    { agent, project = origin.project }: { agent?: string; project?: string | null },
  ): Omit<PromptTask, 'prompt'> {
    const { roster, projects } = this.#parts;
    const user = userOf(principal);
    const name = agent ?? (byAgent ? origin.agent : roster.defaultFor(user, Boolean(project)));
    return {
      agent: roster.get(user, name, 'chat').id,
      project_id: project ? projects.at(user, project).id : null,
    };
  }

  projectPath(user: User, id: string): string | undefined {
    return this.#parts.projects.pathOf(user, id);
  }

  lapse(user: User, { author, task }: Job): string | undefined {
    try {
      this.#check(user, author, task);
      return undefined;
    } catch (error) {
      if (hasCode(error, 'forbidden', 'not_found')) return error.message;
      // Such as an agent's file with a slip in it. This run fails, and the next tries again.
      if (error instanceof BerthError) return undefined;
      throw error;
    }
  }

  /** As of now. Throws if the author could no longer do the task. */
  principalFor(user: User, { author, task }: Job): Principal {
    return this.#check(user, author, task);
  }

  #check(user: User, author: Author, task: Task): Principal {
    const { writers, pipeline, agents, roster } = this.#parts;
    const principal = principalOf(user, termsOf(author), writers);
    if (principal.onlyReads)
      throw forbidden('Whoever asked for this is no longer a writer of the group chat.');
    authorize(principal, 'command.run');
    if (author.key && !this.#reaches(user, author.key))
      throw forbidden('The key that this was set up with has ended, or no longer reaches this account.');
    const origin = originOf(author);
    pipeline.permitOwnSequel(principal, { tool: 'schedule', arguments: {}, origin, signal: FOR_GOOD });

    // Over HTTP and MCP the name may be that of an agent which Berth does not define.
    const own = author.byAgent ? agents.list().find(({ id }) => id === author.agent) : undefined;
    if (author.byAgent && author.surface === 'chat') roster.get(user, author.agent, 'chat');
    if (own && !own.valid)
      throw new BerthError('invalid_input', `The agent ${own.id} is broken. Tell an admin.`);
    const lacking = ['schedule', ...('command' in task ? ['execute_cmd'] : [])].find(
      (tool) => own && !hasTool(own, tool),
    );
    if (lacking) throw forbidden(`The agent ${author.agent} has no ${lacking}, so it cannot schedule this.`);
    if ('command' in task) pipeline.foresee(principal, 'execute_cmd', argumentsOf(task), origin);
    else this.#checkPrompt(user, author, task);
    return principal;
  }

  #checkPrompt(user: User, author: Author, { agent, project_id }: PromptTask): void {
    if (author.byAgent && agent !== author.agent)
      throw forbidden(`This prompt is for the agent ${agent}, so only it or the user can set it going.`);
    this.#parts.roster.get(user, agent, 'chat');
    if (project_id && !this.projectPath(user, project_id))
      throw forbidden('You are no longer in the project that this prompt is about.');
  }

  #mark(user: User, id: string | undefined, acting: boolean): KeyMark | undefined {
    // A group chat's messages wait in line without the key that brought them.
    if (id === undefined && user.group_chat === undefined) return undefined;
    const key = this.#parts.keys
      .reaching(user)
      .keys.find((each) => (id === undefined ? each.scopes.includes('act_for_users') : each.id === id));
    const app = acting && key?.scopes.includes('act_for_users') ? key.app : undefined;
    return { id: id ?? key?.id ?? '', app };
  }

  #reaches(user: User, { id, app }: KeyMark): boolean {
    const { keys, box_keys } = this.#parts.keys.reaching(user);
    return (
      box_keys.includes(id) ||
      keys.some((key) => key.id === id || (key.app === app && key.scopes.includes('act_for_users')))
    );
  }
}

export function termsOf({ acting, writer, key }: Author): Terms {
  return { acting, key: key?.id, ...(writer === undefined ? { direct: true } : { writer }) };
}

export function originOf({ surface, agent }: Author): Origin {
  return { surface, agent };
}

export function argumentsOf(task: Exclude<Task, PromptTask>): Exclude<Task, PromptTask> {
  return { ...task, timeout: task.timeout ?? LIMITS.maxTimeoutSeconds };
}

function forbidden(message: string): BerthError {
  return new BerthError('forbidden', message);
}

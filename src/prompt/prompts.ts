import { buffer } from 'node:stream/consumers';
import { digest } from '../core/digest.ts';
import { LIMITS } from '../core/limits.ts';
import type { Files } from '../files/files.ts';
import type { Namespaces } from '../files/namespaces.ts';
import { shown } from '../namespace/paths.ts';
import type { View } from '../namespace/view.ts';
import { sandboxView } from '../namespace/workspace.ts';
import { can, userOf } from '../policy/capabilities.ts';
import { DEFAULT_AGENT, type Origin, type Surface } from '../policy/origin.ts';
import { requireAgent } from '../policy/permit.ts';
import type { Policy } from '../policy/policy.ts';
import type { Principal, User } from '../policy/principal.ts';
import { chooseSandbox } from '../policy/sandbox.ts';
import type { Computer } from '../runtime/computer.ts';
import type { Confinement } from '../runtime/confinement.ts';
import type { Projects } from '../sharing/projects.ts';
import type { Catalog } from '../skills/catalog.ts';
import type { Skill } from '../skills/skill.ts';
import type { InProject, Skills } from '../skills/skills.ts';
import type { Pipeline } from '../tools/pipeline.ts';
import type { Agent, Agents } from './agents.ts';
import { ANYBODYS_HINT, CommandHints, commandHint, sandboxHint } from './command-hint.ts';
import { Frozen } from './frozen.ts';
import { foldersIndex, memorySnapshot, type Note, skillsIndex } from './sections.ts';
import { fill } from './template.ts';

export interface PromptRequest {
  agent?: string;
  /** Without one, nothing is frozen. */
  conversation?: string;
  project?: string;
  /** False if the caller keeps that tool from its model. */
  execute_cmd?: boolean;
}

export interface Prefix {
  text: string;
  /** The same as a JSON string, since encoding it costs more than all else in a frozen reply. */
  json: Buffer;
}

interface Parts {
  agents: Agents;
  skills: Skills;
  projects: Projects;
  namespaces: Namespaces;
  computerOf(userId: string): Computer;
  confinementOf(userId: string): Confinement;
  pipeline: Pipeline;
  policy: Policy;
}

interface Turn {
  user: User;
  agent: string;
  surface: Surface;
  commands: boolean;
  /** The caller gives up within seconds, so the computer is neither woken nor waited for long. */
  hurried?: boolean;
  project?: { path: string; skills: Skill[] };
}

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** The system prompt: a prefix that a provider can cache, and a tail with what changes. */
export class Prompts {
  readonly #parts: Parts;
  readonly #frozen = new Frozen<Prefix>();
  readonly #hints = new CommandHints();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async get(
    principal: Principal,
    surface: Surface,
    request: PromptRequest,
  ): Promise<{ prefix: Prefix; tail: string }> {
    const user = userOf(principal);
    const turn: Turn = {
      user,
      agent: request.agent?.toLowerCase() ?? DEFAULT_AGENT,
      surface,
      commands:
        request.execute_cmd !== false && this.#parts.pipeline.offers(principal, 'execute_cmd', surface),
      project:
        request.project === undefined ? undefined : await this.#project(user, surface, request.project),
    };
    // No watcher sees a project's skills, so what they would print is part of the key.
    const project = turn.project && digest({ [turn.project.path]: skillsIndex(turn.project.skills) });
    const key = JSON.stringify([request.conversation, surface, turn.agent, turn.commands, project]);
    const build = (): Promise<Prefix> => this.#build(turn);
    const prefix = await (request.conversation ? this.#frozen.get(user.id, key, build) : build());
    return { prefix, tail: tail(new Date(), this.#parts.computerOf(user.id).waiting?.reasons) };
  }

  /** An app may ask before it has a user, and then hears only what is true for everybody. */
  async instructions(
    principal: Principal,
    { agent, surface }: Origin,
    { hurried }: Pick<Turn, 'hurried'> = {},
  ): Promise<string> {
    const { agents, pipeline } = this.#parts;
    const { user } = principal;
    const template = agents.instructions();
    if (user) {
      const commands = pipeline.offers(principal, 'execute_cmd', surface);
      const sandbox = agents.sandboxOf(agent);
      return (
        await this.#build({ user, agent, surface, commands, hurried }, { template, tools: null, sandbox })
      ).text;
    }
    return fill(template, {
      USER: () => 'the user',
      FOLDERS: () => 'list_items shows their shared folders and projects.',
      SKILLS_LIST: async () =>
        `${skillsIndex((await this.skillsFor(principal, surface)).list())}\n\nskill_search also finds the user's own.`,
      SANDBOX_COMMANDS: () => ANYBODYS_HINT,
      MEMORY: () => '',
    });
  }

  /** It is told nothing of any user, so no placeholder has a value. */
  ofSystemAgent(): Promise<string> {
    const nothing = (): string => '';
    return fill(this.#parts.agents.get('system').template, {
      USER: () => 'the user',
      FOLDERS: nothing,
      SKILLS_LIST: nothing,
      SANDBOX_COMMANDS: nothing,
      MEMORY: nothing,
    });
  }

  /** Call this when a user's skills or access change; with no user, when everybody's do. */
  thaw(userId?: string): void {
    this.#frozen.thaw(userId);
  }

  /** Returns at once, and never fails. */
  onLogin(principal: Principal): void {
    if (!can(principal, 'command.run')) return;
    void this.#hints.probe(this.#parts.computerOf(userOf(principal).id));
  }

  async #build(
    { user, agent, surface, commands, project, hurried }: Turn,
    given?: Pick<Agent, 'template' | 'tools' | 'sandbox'>,
  ): Promise<Prefix> {
    const { agents, policy, computerOf, confinementOf } = this.#parts;
    requireAgent(policy.groupOf(user), agent);
    const { template, tools, sandbox: wish } = given ?? agents.get(agent);
    const sandbox = chooseSandbox(wish);
    const hint = async (): Promise<string> =>
      sandbox
        ? sandboxHint(sandbox)
        : commandHint(await this.#hints.read(computerOf(user.id), hurried), confinementOf(user.id));
    const seen = (view: View): View => (sandbox ? sandboxView(view, '', sandbox.workspace) : view);
    const hasCommands = commands && (tools?.includes('execute_cmd') ?? true);
    const place = project
      ? `\n\nThis conversation is about the project ${project.path}. Work in that folder.`
      : '';
    const text = await this.#withFiles(user, (files) =>
      fill(template, {
        USER: () => user.username,
        FOLDERS: () =>
          foldersIndex(seen(files.view()).filter(({ at }) => policy.mayRead(user, at, surface))) + place,
        SKILLS_LIST: async () =>
          skillsIndex(project?.skills ?? (await this.skillsFor({ user }, surface)).list()),
        SANDBOX_COMMANDS: async () => (hasCommands ? hint() : ''),
        MEMORY: async () =>
          memorySnapshot(
            await indexNotes(files, seen(files.view()), (path) => policy.mayRead(user, path, surface)),
          ),
      }),
    );
    return { text, json: Buffer.from(JSON.stringify(text)) };
  }

  #project(user: User, surface: Surface, reference: string): Promise<Turn['project']> {
    const { path } = this.#parts.projects.at(user, reference);
    return this.#withFiles(user, async (files) => ({
      path,
      skills: (await this.skillsFor({ user }, surface, { files, path })).list(),
    }));
  }

  /** Without those that the user's rules deny or, for an app with no user, the rules of its new accounts. */
  async skillsFor(
    { user, newcomer }: Pick<Principal, 'user' | 'newcomer'>,
    surface: Surface,
    within?: InProject,
  ): Promise<Catalog> {
    const { skills, policy } = this.#parts;
    const catalog = await skills.catalog(user, within);
    const reader = user ?? newcomer;
    return reader ? catalog.without((path) => !policy.mayRead(reader, path, surface)) : catalog;
  }

  /** Several requests may wait for one build, so it does not end when one of them leaves. */
  #withFiles<T>(user: User, work: (files: Files) => Promise<T>): Promise<T> {
    return this.#parts.namespaces.use(user.id, new AbortController().signal, ({ files }) => work(files));
  }
}

function indexNotes(files: Files, view: View, mayRead: (path: string) => boolean): Promise<Note[]> {
  const stores = view.filter(({ kind, at }) => kind === 'memory' && mayRead(`${at}/index.md`));
  return Promise.all(
    stores.map(async ({ at }) => {
      const note = await files.locate(`${at}/index.md`);
      const path = shown(note.path);
      if (note.stat?.type !== 'file') return { path, text: null };
      const most = Math.min(note.stat.size, 4 * (LIMITS.promptNoteCharacters + 1));
      return { path, text: String(await files.read(note, (file) => buffer(file.read(0, most)))) };
    }),
  );
}

function tail(now: Date, pending: string[] = []): string {
  const stamp = now.toISOString();
  const date = `It is ${WEEKDAYS[now.getUTCDay()]}, ${stamp.slice(0, 10)}, ${stamp.slice(11, 16)} UTC.`;
  if (pending.length === 0) return date;
  return `${date}\nThe computer restarts once its processes have ended, because ${pending.join('; ')}.`;
}

import { buffer } from 'node:stream/consumers';
import { digest } from '../core/digest.ts';
import { LIMITS } from '../core/limits.ts';
import { wallClock } from '../core/wall-clock.ts';
import type { Files } from '../files/files.ts';
import type { Namespaces } from '../files/namespaces.ts';
import { shown } from '../namespace/paths.ts';
import { spelling } from '../namespace/spelling.ts';
import type { View } from '../namespace/view.ts';
import { sandboxView } from '../namespace/workspace.ts';
import { can, userOf } from '../policy/capabilities.ts';
import type { Mandate } from '../policy/mandate.ts';
import { DEFAULT_AGENT, type Origin, type Surface } from '../policy/origin.ts';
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
import type { Roster } from './roster.ts';
import { agentsIndex, foldersIndex, memorySnapshot, type Note, skillsIndex } from './sections.ts';
import { fill, including } from './template.ts';
import {
  IN_ISOLATION,
  makeWorkspace,
  projectGuide,
  type Workplace,
  workplaceHint,
  workplaceOf,
} from './workplace.ts';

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
  roster: Roster;
  skills: Skills;
  projects: Projects;
  namespaces: Namespaces;
  computerOf(userId: string): Computer;
  confinementOf(userId: string): Confinement;
  zoneOf(userId: string): string;
  pipeline: Pipeline;
  policy: Policy;
}

interface Turn {
  user: User;
  agent: string;
  surface: Surface;
  commands: boolean;
  delegates?: boolean;
  folder?: string;
  mandate?: Mandate;
  /** The caller gives up within seconds, so the computer is neither woken nor waited for long. */
  hurried?: boolean;
  project?: { path: string; skills: Skill[] };
}

/** The system prompt: a prefix that a provider can cache, and a tail with what changes. */
export class Prompts {
  readonly #parts: Parts;
  readonly #frozen = new Frozen<Prefix>();
  readonly #hints = new CommandHints();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** With a mandate, it is for an agent that was delegated to. */
  async get(
    principal: Principal,
    surface: Surface,
    request: PromptRequest,
    mandate?: Mandate,
  ): Promise<{ prefix: Prefix; tail: string }> {
    const { agents, policy, pipeline, roster, computerOf, zoneOf } = this.#parts;
    const user = userOf(principal);
    const agent =
      request.agent?.toLowerCase() ??
      (policy.groupOf(user).default_agent ? roster.defaultFor(user, false) : DEFAULT_AGENT);
    policy.requireAgent(user, agent);
    const traits = agents.traitsOf(agent);
    const inLoop = surface === 'chat' || mandate !== undefined;
    const place = inLoop ? workplaceOf(traits, request.project, mandate) : { project: request.project };
    const { folder } = place;
    if (folder && folder === traits.workspace && can(principal, 'namespace.write'))
      await this.#withFiles(user, (files) => makeWorkspace(files, folder));
    const offers = (tool: string): boolean =>
      (mandate?.tools.includes(tool) ?? true) && pipeline.offers(principal, tool, surface);
    const turn: Turn = {
      user,
      agent,
      surface,
      folder,
      mandate,
      commands: request.execute_cmd !== false && offers('execute_cmd'),
      delegates: offers('delegate'),
      project: place.project === undefined ? undefined : await this.#project(user, surface, place.project),
    };
    // No watcher sees a project's skills, so what they would print is part of the key.
    const project = turn.project && digest({ [turn.project.path]: skillsIndex(turn.project.skills) });
    const key = JSON.stringify([
      request.conversation,
      surface,
      agent,
      turn.commands,
      turn.delegates,
      project,
      folder,
    ]);
    const build = (): Promise<Prefix> => spelling(folder !== undefined, () => this.#build(turn));
    const prefix = await (request.conversation ? this.#frozen.get(user.id, key, build) : build());
    return { prefix, tail: tail(new Date(), zoneOf(user.id), computerOf(user.id).upkeep.waiting?.reasons) };
  }

  /** Where the calls of the built-in loop run, as its prompt tells it. */
  workplace(agent: string, project: string | undefined, mandate?: Mandate): Workplace {
    return workplaceOf(this.#parts.agents.traitsOf(agent), project, mandate);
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
      const { sandbox } = agents.traitsOf(agent);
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
    return fill(this.#parts.agents.get('system').template, { USER: () => 'the user' });
  }

  async chatSkills(user: User, project?: string): Promise<Skill[]> {
    const inProject = project === undefined ? undefined : await this.#project(user, 'chat', project);
    return inProject?.skills ?? (await this.skillsFor({ user }, 'chat')).list();
  }

  /** Call this when a user's skills or access change; with no user, when everybody's do. */
  thaw(userId?: string): void {
    this.#frozen.thaw(userId);
  }

  /** For a conversation that is deleted. */
  forget(userId: string, conversation: string): void {
    this.#frozen.forget(userId, (key) => JSON.parse(key)[0] === conversation);
  }

  /** Returns at once, and never fails. */
  onLogin(principal: Principal): void {
    if (!can(principal, 'command.run')) return;
    void this.#hints.probe(this.#parts.computerOf(userOf(principal).id));
  }

  async #build(
    { user, agent, surface, commands, delegates, project, folder, mandate, hurried }: Turn,
    given?: Pick<Agent, 'template' | 'tools' | 'sandbox'>,
  ): Promise<Prefix> {
    const { agents, roster, policy, computerOf, confinementOf } = this.#parts;
    policy.requireAgent(user, agent);
    const { template, tools, sandbox: wish } = given ?? agents.get(agent);
    const sandbox = chooseSandbox(wish, mandate?.sandbox);
    const isolated = mandate?.exchange !== undefined;
    const hint = async (): Promise<string> =>
      sandbox
        ? sandboxHint(sandbox)
        : commandHint(await this.#hints.read(computerOf(user.id), hurried), confinementOf(user.id));
    const seen = (view: View): View => (sandbox ? sandboxView(view, '', sandbox.workspace) : view);
    const hasCommands = commands && (tools?.includes('execute_cmd') ?? true);
    const mayRead = (path: string): boolean => policy.mayRead(user, path, surface);
    const workplace = async (files: Files): Promise<string> => {
      if (isolated) return IN_ISOLATION;
      const guide = project ? await projectGuide(files, project.path, mayRead) : '';
      return `${workplaceHint({ folder, project: project?.path })}\n\n${guide}`;
    };
    const skills = async (): Promise<Skill[]> => {
      // Such a sandbox has only the skills that everybody has.
      const reader = sandbox?.workspace === 'none' ? { user: undefined, newcomer: user } : { user };
      return project?.skills ?? (await this.skillsFor(reader, surface)).list();
    };
    const text = await this.#withFiles(user, (files) =>
      fill(project || folder || isolated ? including(template, 'WORKING_FOLDER') : template, {
        USER: () => (isolated ? 'the user' : user.username),
        WORKING_FOLDER: () => workplace(files),
        TASK_AGENTS: () =>
          delegates && (tools?.includes('delegate') ?? true) ? agentsIndex(roster.ofKind(user, 'task')) : '',
        FOLDERS: () => foldersIndex(seen(files.view()).filter(({ at }) => mayRead(at))),
        SKILLS_LIST: async () => skillsIndex(await skills()),
        SANDBOX_COMMANDS: async () => (hasCommands ? hint() : ''),
        MEMORY: async () => memorySnapshot(await indexNotes(files, seen(files.view()), mayRead)),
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

export function tail(now: Date, zone: string, pending: string[] = []): string {
  const date = `It is ${wallClock(now, zone)} ${zone}.`;
  if (pending.length === 0) return date;
  return `${date}\nThe computer restarts once its processes have ended, because ${pending.join('; ')}.`;
}

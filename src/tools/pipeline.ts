import { z } from 'zod';
import type { Connectors } from '../connectors/connectors.ts';
import { connectorOf } from '../core/connector-names.ts';
import { BerthError, publicError } from '../core/errors.ts';
import { measure, secondsSince } from '../core/measurements.ts';
import { forModels } from '../core/model-schema.ts';
import { suggest, validate } from '../core/validate.ts';
import type { Namespace, Namespaces } from '../files/namespaces.ts';
import { spelling } from '../namespace/spelling.ts';
import { authorize, can, userOf } from '../policy/capabilities.ts';
import type { Origin, Surface } from '../policy/origin.ts';
import type { Policy } from '../policy/policy.ts';
import type { Principal, User } from '../policy/principal.ts';
import { connectorTools, toolsOfConnector } from './connectors/tools.ts';
import { TOOLS, type ToolName, type ToolOutput } from './list.ts';
import type { Placement } from './placement.ts';
import type { Effect, Services, Tool, ToolContext, ToolResult } from './tool.ts';
import { fromFolder } from './working-folder.ts';

export interface ToolDescription {
  name: string;
  description: string;
  input_schema: Record<string, unknown>;
  effect: Effect;
  open_world: boolean;
}

type CallOptions = Pick<
  ToolContext,
  'origin' | 'signal' | 'live' | 'preview' | 'patienceSeconds' | 'pageLimits' | 'intake'
>;

/** The tool call that a request amounts to. */
export interface Like extends Pick<ToolContext, 'origin' | 'signal'> {
  tool: ToolName;
  /** What an approver is shown. */
  arguments: object;
  /** A model asks for it, so it counts against the hourly cap. */
  counted?: boolean;
}

interface Parts {
  namespaces: Namespaces;
  policy: Policy;
  placement: Placement;
  connectors: Connectors;
  /** The computer is the user's own, or a sandbox of theirs. */
  servicesFor(user: User, origin: Origin, computerId: string): Services;
}

const BY_NAME = new Map<string, Tool>(TOOLS.map((tool) => [tool.name, tool]));

const DESCRIPTIONS = [...BY_NAME.values()].map(describe);

/** The one way to call a tool, for every surface. */
export class Pipeline {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The builtin tools, then those of the member's connectors by name. */
  list(principal: Principal, surface: Surface): ToolDescription[] {
    const { user } = principal;
    const builtin = DESCRIPTIONS.filter(({ name }) => surface === 'chat' || !BY_NAME.get(name)?.chatOnly);
    if (!user) return builtin;
    const { connectors, policy } = this.#parts;
    const theirs = connectorTools(connectors, user).filter((tool) => policy.offers(user, tool, surface));
    return [...builtin.filter(({ name }) => this.offers(principal, name, surface)), ...theirs.map(describe)];
  }

  /** Without those that the calls' sandbox would refuse. */
  listFor(principal: Principal, origin: Origin): ToolDescription[] {
    return this.#parts.placement.usable(this.list(principal, origin.surface), origin);
  }

  offers(principal: Principal, name: string, surface: Surface): boolean {
    const tool = this.find(name, principal);
    // A list that changed with each sender of a group chat would void the provider's cache.
    const usual = { ...principal, onlyReads: undefined };
    return can(usual, tool.needs) && this.#parts.policy.offers(userOf(principal), tool, surface);
  }

  /** A connector's tool is found only for a member who can use it. */
  find(name: string, principal?: Principal): Tool {
    const connector = connectorOf(name);
    const among: readonly Tool[] =
      connector && principal ? toolsOfConnector(this.#parts.connectors, userOf(principal), connector) : TOOLS;
    const tool = BY_NAME.get(name) ?? among.find((each) => each.name === name);
    if (tool) return tool;
    const hint = suggest(
      name,
      among.map((each) => each.name),
    );
    throw new BerthError(
      'not_found',
      `There is no tool named ${JSON.stringify(name.slice(0, 64))} (${hint})`,
    );
  }

  call<Name extends ToolName>(
    principal: Principal,
    name: Name,
    input: unknown,
    options: CallOptions,
  ): Promise<ToolOutput<Name>>;
  call(principal: Principal, name: string, input: unknown, options: CallOptions): Promise<ToolResult>;
  call(principal: Principal, name: string, input: unknown, options: CallOptions): Promise<ToolResult> {
    const start = performance.now();
    const result = spelling(options.origin.folder !== undefined, () =>
      this.#call(principal, name, input, options),
    );
    // Any other name is the caller's own text.
    const tool = BY_NAME.has(name) ? name : connectorOf(name) ? 'connector' : 'unknown';
    const ended = (outcome: string): void =>
      measure({ of: 'tool', tool, outcome, seconds: secondsSince(start) });
    result.then(
      () => ended('ok'),
      (error: unknown) => ended(options.signal.aborted ? 'cancelled' : publicError(error).code),
    );
    return result;
  }

  async #call(principal: Principal, name: string, input: unknown, options: CallOptions): Promise<ToolResult> {
    const tool = this.find(name, principal);
    authorize(principal, tool.needs);
    const parsed = fromFolder(
      options.origin.folder,
      tool,
      validate(tool.input, tool.schema ? input : withoutNulls(input)),
    );
    const user = userOf(principal);
    const { policy, namespaces, placement, servicesFor } = this.#parts;
    const group = policy.groupOf(user);
    const permit = policy.permit({ user, origin: options.origin, tool: name, arguments: parsed }, group);
    // Before a call is counted, or an approval used up.
    const computerId = await placement.open(user.id, options.origin, name);
    policy.countCall(user);
    if (!tool.usesPaths) permit.whole(tool.commandLine?.(parsed));
    const run = (namespace: Namespace): Promise<ToolResult> =>
      tool.run(parsed, {
        user,
        principal,
        group,
        ...options,
        ...namespace,
        ...servicesFor(user, options.origin, computerId),
      });
    return namespaces.use(user.id, options.signal, run, permit.pathGuard, computerId);
  }

  /** Throws if a call that is not judged by its paths would be refused. It runs nothing, and asks for no approval. */
  foresee(principal: Principal, name: ToolName, input: unknown, origin: Origin): void {
    const tool = this.find(name);
    authorize(principal, tool.needs);
    const parsed = validate(tool.input, input);
    const call = { user: userOf(principal), origin, tool: name, arguments: parsed };
    this.#parts.policy.permit(call).foresee(tool.commandLine?.(parsed));
  }

  /** For a route that does a tool's work on paths in its own way, such as an upload. That tool's rules hold. */
  async within<T>(principal: Principal, like: Like, work: (namespace: Namespace) => Promise<T>): Promise<T> {
    const user = userOf(principal);
    const { pathGuard } = this.#parts.policy.permit({ ...like, user });
    const computerId = await this.#parts.placement.open(user.id, like.origin, like.tool);
    if (like.counted) this.#parts.policy.countCall(user);
    return this.#parts.namespaces.use(user.id, like.signal, work, pathGuard, computerId);
  }

  /** The same for a route that uses no paths, or only the one that it `deletes`. A key with no user is in no group. */
  permit({ user }: Principal, like: Like, deletes?: string): void {
    this.#parts.placement.requireOwn(like.origin);
    const permit = user && this.#parts.policy.permit({ ...like, user });
    if (deletes !== undefined) permit?.note(deletes, 'delete_tree');
    permit?.whole();
  }

  /** For a route that goes on with a call that was let through. It never asks again, but a denial holds. */
  permitSequel(principal: Principal, like: Like): void {
    const permit = this.#parts.policy.permit({ ...like, user: userOf(principal) });
    if (!this.offers(principal, like.tool, like.origin.surface)) permit.whole();
  }

  /** The same where only the user's own computer will do. */
  permitOwnSequel(principal: Principal, like: Like): void {
    this.#parts.placement.requireOwn(like.origin);
    this.permitSequel(principal, like);
  }
}

function describe(tool: Tool): ToolDescription {
  return {
    name: tool.name,
    description: tool.description,
    input_schema: tool.schema ?? forModels(z.toJSONSchema(tool.input, { io: 'input' })),
    effect: tool.effect ?? (tool.needs === 'namespace.read' ? 'reads' : 'changes'),
    open_world: tool.openWorld ?? tool.needs === 'command.run',
  };
}

/** Models often send null for an argument that they mean to leave out. */
function withoutNulls(input: unknown): unknown {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) return input;
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
}

import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { suggest, validate } from '../core/validate.ts';
import type { Namespaces } from '../files/namespaces.ts';
import { authorize, can, userOf } from '../policy/capabilities.ts';
import type { Groups } from '../policy/groups.ts';
import type { Origin } from '../policy/origin.ts';
import type { Principal, User } from '../policy/principal.ts';
import { TOOLS, type ToolName, type ToolOutput } from './list.ts';
import type { Services, Tool, ToolContext, ToolResult } from './tool.ts';

export interface ToolDescription {
  name: string;
  description: string;
  input_schema: Record<string, unknown>;
}

type CallOptions = Pick<ToolContext, 'origin' | 'signal' | 'live'>;

const BY_NAME = new Map<string, Tool>(TOOLS.map((tool) => [tool.name, tool]));

/** The one way to call a tool, for every surface. */
export class Pipeline {
  readonly #namespaces: Namespaces;
  readonly #groups: Groups;
  readonly #servicesFor: (user: User, origin: Origin) => Services;

  constructor(namespaces: Namespaces, groups: Groups, servicesFor: (user: User, origin: Origin) => Services) {
    this.#groups = groups;
    this.#namespaces = namespaces;
    this.#servicesFor = servicesFor;
  }

  list(principal: Principal): ToolDescription[] {
    return TOOLS.filter((tool) => !principal.user || can(principal, tool.needs)).map((tool) => ({
      name: tool.name,
      description: tool.description,
      input_schema: z.toJSONSchema(tool.input, { io: 'input' }),
    }));
  }

  offers(principal: Principal, name: string): boolean {
    return can(principal, this.find(name).needs);
  }

  find(name: string): Tool {
    const tool = BY_NAME.get(name);
    if (tool) return tool;
    const hint = suggest(name, [...BY_NAME.keys()]);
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
  async call(principal: Principal, name: string, input: unknown, options: CallOptions): Promise<ToolResult> {
    const tool = this.find(name);
    authorize(principal, tool.needs);
    const parsed = validate(tool.input, withoutNulls(input));
    const user = userOf(principal);
    const group = this.#groups.of(user);
    return this.#namespaces.use(user.id, options.signal, (namespace) =>
      tool.run(parsed, {
        user,
        principal,
        group,
        ...options,
        ...namespace,
        ...this.#servicesFor(user, options.origin),
      }),
    );
  }
}

/** Models often send null for an argument that they mean to leave out. */
function withoutNulls(input: unknown): unknown {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) return input;
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
}

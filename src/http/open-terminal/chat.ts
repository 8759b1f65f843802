import type { IncomingMessage } from 'node:http';
import { BerthError } from '../../core/errors.ts';
import type { Namespace } from '../../files/namespaces.ts';
import { HOME, normalise } from '../../namespace/paths.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { Origin } from '../../policy/origin.ts';
import type { ToolInput, ToolName, ToolOutput } from '../../tools/list.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import type { ToolContext } from '../../tools/tool.ts';
import { like } from '../like-tool.ts';
import { originOf } from '../origin.ts';
import type { RouteRequest } from '../route.ts';
import type { ChatFolders } from './chat-folders.ts';

type Request = Omit<RouteRequest<string, unknown, unknown>, 'params'>;

export type ChatOf = (request: Request) => Chat;

// From any other folder these would make a look-alike that nothing remembers.
const MEMORY = /^(user|shared)-memory(\/|$)/;

export function chatIdOf({ headers }: IncomingMessage): string | undefined {
  const id = String(headers['x-session-id'] ?? '');
  if (id.length > 255) throw new BerthError('invalid_input', 'X-Session-Id may have at most 255 characters.');
  return id || undefined;
}

/** One request's way to the pipeline, from the working directory of its chat. */
export class Chat {
  readonly userId: string;
  readonly #tools: Pipeline;
  readonly #folders: ChatFolders;
  readonly #request: Request;
  readonly #origin: Origin;

  constructor(tools: Pipeline, folders: ChatFolders, request: Request) {
    const { principal, incoming } = request;
    this.userId = userOf(principal).id;
    this.#tools = tools;
    this.#folders = folders;
    this.#request = request;
    this.#origin = { ...originOf(incoming), surface: 'terminal', conversation: chatIdOf(incoming) };
  }

  get cwd(): string {
    return this.#folders.get(this.userId, this.#origin.conversation);
  }

  set cwd(folder: string) {
    this.#folders.set(this.userId, this.#origin.conversation, folder);
  }

  resolve(path: string): string {
    return normalise(path, MEMORY.test(path) ? HOME : this.cwd);
  }

  /** Keeps a slash at the end, so that what is spelled as a folder cannot become a file. */
  resolveFile(path: string): string {
    return this.resolve(path) + (path.endsWith('/') ? '/' : '');
  }

  offers(tool: ToolName): boolean {
    return this.#tools.offers(this.#request.principal, tool, this.#origin.surface);
  }

  call<Name extends ToolName>(
    tool: Name,
    input: ToolInput<Name>,
    more: Pick<ToolContext, 'pageLimits'> = {},
  ): Promise<ToolOutput<Name>> {
    const { principal, signal } = this.#request;
    return this.#tools.call(principal, tool, input, { origin: this.#origin, signal, ...more });
  }

  /** For work that no tool does in just this way. That tool's rules hold, and with `counted` its hourly cap. */
  like<T>(tool: ToolName, work: (namespace: Namespace) => Promise<T>, counted?: 'counted'): Promise<T> {
    const described = { ...like(tool, this.#request), origin: this.#origin, counted: Boolean(counted) };
    return this.#tools.within(this.#request.principal, described, work);
  }
}

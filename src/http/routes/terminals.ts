import { z } from 'zod';
import { doneBy } from '../../accounts/trail.ts';
import { hasCode } from '../../core/errors.ts';
import { HOME, normalise } from '../../namespace/paths.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { User } from '../../policy/principal.ts';
import type { Computer } from '../../runtime/computer.ts';
import type { TerminalStatus } from '../../runtime/terminals/terminal.ts';
import type { Terminals } from '../../runtime/terminals/terminals.ts';
import type { Audit } from '../../store/audit.ts';
import { argument } from '../../tools/arguments.ts';
import type { Like, Pipeline } from '../../tools/pipeline.ts';
import { like } from '../like-tool.ts';
import { chatIdOf } from '../open-terminal/chat.ts';
import type { ChatFolders } from '../open-terminal/chat-folders.ts';
import { type Route, type RouteRequest, route } from '../route.ts';
import { acceptSocket } from '../sockets/accept.ts';
import { takeKeyFromFirstFrame } from '../sockets/first-frame.ts';
import { serveTerminal, sideSchema } from '../sockets/terminal-socket.ts';
import { wantsSocket } from '../sockets/upgrades.ts';

interface Parts {
  terminals: Terminals;
  chatFolders: ChatFolders;
  tools: Pipeline;
  audit: Audit;
  computerOf(user: User): Computer;
  variablesOf(user: User): Record<string, string>;
}

type Request = Omit<RouteRequest<string, unknown, unknown>, 'params'>;

const shellSchema = z.strictObject({
  cols: sideSchema.default(80),
  rows: sideSchema.default(24),
  workdir: argument.max(4096).default(HOME),
});
export type TerminalRequest = z.input<typeof shellSchema>;
type Asked = z.output<typeof shellSchema>;

const OWN = '/v1/terminals';
const OPEN_WEBUI = '/open-terminal/api/terminals';
const needs = 'command.run';

/** Berth's own routes, and the same in Open WebUI's dialect. */
export function terminalRoutes(parts: Parts): Route[] {
  const { terminals, chatFolders, tools, audit, computerOf, variablesOf } = parts;

  function open(request: Request, shell: Asked): Promise<TerminalStatus> {
    permit(request, shell);
    return start(request, shell);
  }

  async function openInChat(request: Request): Promise<TerminalStatus> {
    const inHome = shellSchema.parse({});
    const workdir = chatFolders.get(userOf(request.principal).id, chatIdOf(request.incoming));
    const inChat = { ...inHome, workdir };
    permit(request, inChat);
    try {
      return await start(request, inChat);
    } catch (error) {
      // The folder may be gone, or be a memory store, which no shell can enter.
      if (workdir === HOME || !hasCode(error, 'not_found', 'invalid_input')) throw error;
      return start(request, inHome);
    }
  }

  /** Without the size, so that an approval still fits after the window has changed. */
  function permit(request: Request, { workdir }: Asked): void {
    tools.permit(request.principal, asCommand({ ...request, body: { workdir } }));
  }

  async function start({ principal }: Request, shell: Asked): Promise<TerminalStatus> {
    const user = userOf(principal);
    const workdir = normalise(shell.workdir);
    const { status } = await terminals.open(computerOf(user), {
      ...shell,
      workdir,
      variables: variablesOf(user),
    });
    audit.record('security.terminal_opened', doneBy(principal, user, { terminal: status.id }));
    return status;
  }

  async function attach(request: RouteRequest<'/:id', unknown, unknown>): Promise<undefined> {
    const { principal, params, incoming, signal } = request;
    tools.permitOwnSequel(principal, asCommand(request));
    const terminal = terminals.get(userOf(principal).id, params.id);
    await serveTerminal(await acceptSocket(incoming), terminal, signal);
    return undefined;
  }

  function list({ principal }: Request): TerminalStatus[] {
    return terminals.list(userOf(principal).id).map(({ status }) => status);
  }

  function close({ principal, params }: RouteRequest<'/:id', unknown, unknown>): object {
    terminals.close(userOf(principal).id, params.id);
    return { status: 'deleted' };
  }

  const describe = ({ principal, params }: RouteRequest<'/:id', unknown, unknown>): TerminalStatus =>
    terminals.get(userOf(principal).id, params.id).status;

  return [
    route({
      method: 'POST',
      path: OWN,
      needs,
      body: shellSchema,
      status: 201,
      handle: (request) => open(request, request.body),
    }),
    route({ method: 'GET', path: OWN, needs, handle: (request) => ({ terminals: list(request) }) }),
    route({ method: 'GET', path: `${OWN}/:id`, needs, handle: describe }),
    route({ method: 'DELETE', path: `${OWN}/:id`, needs, handle: close }),
    route({
      method: 'GET',
      path: `${OWN}/:id/socket`,
      needs,
      async prelude(incoming) {
        if (/[?&]auth=frame(&|$)/.test(incoming.url ?? '')) await takeKeyFromFirstFrame(incoming);
      },
      handle: attach,
    }),

    route({ method: 'POST', path: OPEN_WEBUI, needs, handle: openInChat }),
    route({ method: 'GET', path: OPEN_WEBUI, needs, handle: list }),
    route({ method: 'DELETE', path: `${OPEN_WEBUI}/:id`, needs, handle: close }),
    route({
      method: 'GET',
      path: `${OPEN_WEBUI}/:id`,
      needs,
      prelude: takeKeyFromFirstFrame,
      handle: (request) => (wantsSocket(request.incoming) ? attach(request) : describe(request)),
    }),
  ];
}

function asCommand(request: Request): Like {
  const call = like('execute_cmd', request);
  return { ...call, origin: { ...call.origin, surface: 'terminal' } };
}

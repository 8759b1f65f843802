import { ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server';
import type { Log } from '../../core/log.ts';
import { VERSION } from '../../core/package.ts';
import type { Origin } from '../../policy/origin.ts';
import type { Principal } from '../../policy/principal.ts';
import type { Prompts } from '../../prompt/prompts.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { errorBody } from '../failure.ts';
import type { OpenCalls } from './cancellations.ts';
import { listSkills, skillPrompt } from './skill-prompts.ts';
import { callTool, listTools } from './tools.ts';

export interface McpParts {
  pipeline: Pipeline;
  prompts: Prompts;
  log: Log;
  /** How long a call may hold its reply, since clients give up on one. */
  patienceSeconds: number;
}

/** One HTTP request. */
export interface Exchange {
  principal: Principal;
  origin: Origin;
  signal: AbortSignal;
  /** Only for a greeting, since they are too dear to build for every call. */
  instructions: string | undefined;
  cancellations: OpenCalls;
}

/** The low-level server, since the pipeline already lists, validates and runs the tools. */
export function serverFor(exchange: Exchange, parts: McpParts): Server {
  const { principal, origin, signal, instructions } = exchange;
  const server = new Server(
    { name: 'berth', title: 'Berth', version: VERSION },
    {
      capabilities: { tools: {}, prompts: {} },
      instructions,
    },
  );
  const refuse = (failure: unknown): never => {
    const { error } = errorBody(failure, parts.log);
    const code =
      error.code === 'internal' ? ProtocolErrorCode.InternalError : ProtocolErrorCode.InvalidParams;
    throw new ProtocolError(code, error.message, { code: error.code });
  };
  const skills = () => parts.prompts.skillsFor(principal, origin.surface);

  server.setRequestHandler('tools/list', () => ({ tools: listTools(parts.pipeline, principal, origin) }));
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
    callTool(params, mcpReq, exchange, parts).catch(refuse),
  );
  server.setRequestHandler('prompts/list', ({ params }) =>
    skills().then((catalog) => listSkills(catalog.list(), params?.cursor), refuse),
  );
  server.setRequestHandler('prompts/get', ({ params }) =>
    skills()
      .then((catalog) => skillPrompt(params, catalog, { principal, origin, signal }, parts.pipeline))
      .catch(refuse),
  );
  server.setNotificationHandler('notifications/cancelled', ({ params: { requestId } }) => {
    if (requestId !== undefined) exchange.cancellations.cancel(requestId);
  });
  return server;
}

import { ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server';
import type { Log } from '../../core/log.ts';
import { VERSION } from '../../core/package.ts';
import type { Origin } from '../../policy/origin.ts';
import type { Principal } from '../../policy/principal.ts';
import type { Prompts } from '../../prompt/prompts.ts';
import type { Skills } from '../../skills/skills.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { errorBody } from '../failure.ts';
import type { OpenCalls } from './cancellations.ts';
import { listSkills, skillPrompt } from './skill-prompts.ts';
import { callTool, listTools } from './tools.ts';

export interface McpParts {
  pipeline: Pipeline;
  prompts: Prompts;
  skills: Skills;
  log: Log;
  /** How long a call may hold its reply, since clients give up on one. */
  patienceSeconds: number;
}

/** One HTTP request. */
export interface Exchange {
  principal: Principal;
  origin: Origin;
  signal: AbortSignal;
  /** True if its reply carries the instructions, which are too dear to build for every call. */
  greets: boolean;
  cancellations: OpenCalls;
}

/** The low-level server, since the pipeline already lists, validates and runs the tools. */
export async function serverFor(exchange: Exchange, parts: McpParts): Promise<Server> {
  const { principal, origin, signal } = exchange;
  const server = new Server(
    { name: 'berth', title: 'Berth', version: VERSION },
    {
      capabilities: { tools: {}, prompts: {} },
      instructions: exchange.greets ? await parts.prompts.instructions(principal, origin) : undefined,
    },
  );
  const refuse = (failure: unknown): never => {
    const { error } = errorBody(failure, parts.log);
    const code =
      error.code === 'internal' ? ProtocolErrorCode.InternalError : ProtocolErrorCode.InvalidParams;
    throw new ProtocolError(code, error.message, { code: error.code });
  };

  server.setRequestHandler('tools/list', () => ({ tools: listTools(parts.pipeline, principal) }));
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
    callTool(params, mcpReq, exchange, parts).catch(refuse),
  );
  server.setRequestHandler('prompts/list', async ({ params }) =>
    listSkills(await parts.prompts.skillsFor(principal.user, origin.surface), params?.cursor),
  );
  server.setRequestHandler('prompts/get', ({ params }) =>
    skillPrompt(params, { principal, origin, signal }, parts).catch(refuse),
  );
  server.setNotificationHandler('notifications/cancelled', ({ params: { requestId } }) => {
    if (requestId !== undefined) exchange.cancellations.cancel(requestId);
  });
  return server;
}

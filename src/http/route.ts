import type { IncomingMessage, ServerResponse } from 'node:http';
import type { z } from 'zod';
import type { Capability } from '../policy/capabilities.ts';
import type { Principal } from '../policy/principal.ts';

type ParamNames<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamNames<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

export interface RouteRequest<Path extends string, Body, Query> {
  principal: Principal;
  params: Record<ParamNames<Path>, string>;
  body: Body;
  query: Query;
  /** Aborts when the caller hangs up. */
  signal: AbortSignal;
  /** For streams. A handler that writes to `outgoing` itself returns nothing. */
  incoming: IncomingMessage;
  outgoing: ServerResponse;
}

export interface Route<Path extends string = string, Body = unknown, Query = unknown> {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: Path;
  /** Checked before the body is read. */
  needs: Capability | 'nothing';
  body?: z.ZodType<Body>;
  query?: z.ZodType<Query>;
  status?: 201;
  handle(request: RouteRequest<Path, Body, Query>): Promise<object | undefined> | object;
}

export function route<Path extends string, Body, Query>(definition: Route<Path, Body, Query>): Route {
  return definition;
}

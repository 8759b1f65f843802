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
  /** Aborts when the caller hangs up, or may no longer make this request. */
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
  /** In place of the usual limit. */
  bodyBytes?(params: Record<ParamNames<Path>, string>): number;
  query?: z.ZodType<Query>;
  /** It may revoke a key or close an account, so every request under way is checked again. */
  endsAccess?: true;
  status?: 201;
  handle(request: RouteRequest<Path, Body, Query>): Promise<object | undefined> | object;
}

export function route<Path extends string, Body, Query>(definition: Route<Path, Body, Query>): Route {
  return definition;
}

import type { IncomingMessage, ServerResponse } from 'node:http';
import type { z } from 'zod';
import type { Capability } from '../policy/capabilities.ts';
import type { Principal } from '../policy/principal.ts';
import type { Admission } from './gate.ts';
import type { Visitor } from './visitor.ts';

type ParamNames<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamNames<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

export interface RouteRequest<Path extends string, Body, Query> {
  principal: Principal;
  /** For what outlives the request, and must still end with its key or its sign-in. */
  admission: Admission;
  visitor: Visitor;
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
  /** With `nothing`, for a health check: it is answered under any name, from any origin and at any rate. */
  probe?: true;
  /** Apps call it before they have a user, so an X-User-Id that they left unfilled names nobody, and is no fault. */
  discovery?: true;
  /** An app's user who has no account yet gets none here, and is nobody. */
  makesNoAccount?: true;
  /** Runs before the gate, for a socket whose key comes in its first frame. */
  prelude?(incoming: IncomingMessage): Promise<void>;
  body?: z.ZodType<Body>;
  /** In place of the usual limit. */
  bodyBytes?(params: Record<ParamNames<Path>, string>): number;
  query?: z.ZodType<Query>;
  /** It may end a key, a sign-in or an account, so every request under way is checked again. */
  endsAccess?: true;
  status?: 201;
  handle(request: RouteRequest<Path, Body, Query>): Promise<object | undefined> | object;
}

export function route<Path extends string, Body, Query>(definition: Route<Path, Body, Query>): Route {
  return definition;
}

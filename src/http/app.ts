import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { type Context, Hono } from 'hono';
import type { Authenticate } from '../accounts/authenticate.ts';
import { BerthError, ERROR_STATUS } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import { validate } from '../core/validate.ts';
import { authorize } from '../policy/capabilities.ts';
import type { Principal } from '../policy/principal.ts';
import { readJson } from './body.ts';
import { EVENTS_TYPE } from './events.ts';
import { errorBody } from './failure.ts';
import { OpenRequests } from './open-requests.ts';
import type { Route } from './route.ts';

type Env = { Bindings: HttpBindings };

const NOBODY: Principal = { user: undefined, scopes: [], acting: false };

export function createApp(parts: { routes: Route[]; authenticate: Authenticate; log: Log }): Hono<Env> {
  const { routes, authenticate, log } = parts;
  const open = new OpenRequests();

  /** Gives the check, which is made again whenever the answer may have changed. */
  function admission(c: Context<Env>, needs: Route['needs']): () => Principal {
    if (needs === 'nothing') return () => NOBODY;
    const caller = authenticate({
      key: /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1],
      username: c.req.header('x-berth-user'),
      appUserId: c.req.header('x-user-id'),
    });
    authorize(caller.principal, needs);
    return () => {
      const principal = caller.again();
      authorize(principal, needs);
      return principal;
    };
  }

  async function serve(c: Context<Env>, route: Route): Promise<Response> {
    const { incoming, outgoing } = c.env;
    const ending = new AbortController();
    outgoing.once('close', () => outgoing.writableFinished || ending.abort());
    const admit = admission(c, route.needs);
    const params = c.req.param();
    const query = route.query && validate(route.query, c.req.query());
    const bodyBytes = route.bodyBytes?.(params) ?? LIMITS.jsonBodyBytes;
    const body = route.body && validate(route.body, await readJson(incoming, bodyBytes));
    try {
      const reply = await open.during(ending, admit, async () =>
        // The body may have taken any time to come.
        route.handle({ principal: admit(), params, query, body, signal: ending.signal, incoming, outgoing }),
      );
      return reply ? json(reply, route.status ?? 200) : RESPONSE_ALREADY_SENT;
    } finally {
      if (route.endsAccess) open.endRefused();
    }
  }

  function fail(failure: unknown, c: Context<Env>): Response {
    const { outgoing } = c.env;
    if (outgoing.destroyed) return RESPONSE_ALREADY_SENT;
    const body = errorBody(failure, log);
    if (!outgoing.headersSent) {
      const response = json(body, ERROR_STATUS[body.error.code]);
      if (response.status === 401) response.headers.set('www-authenticate', 'Bearer');
      return response;
    }
    if (outgoing.getHeader('content-type') === EVENTS_TYPE) {
      outgoing.end(`${JSON.stringify({ type: 'error', ...body })}\n`);
    } else {
      // Bytes have gone out already, and only a broken connection tells the reader that some are missing.
      outgoing.destroy();
    }
    return RESPONSE_ALREADY_SENT;
  }

  const app = new Hono<Env>();
  for (const route of routes) app.on(route.method, route.path, (c) => serve(c, route));
  app.onError(fail);
  app.notFound((c) =>
    fail(new BerthError('not_found', `There is no route ${c.req.method} ${c.req.path}.`), c),
  );
  return app;
}

function json(body: object, status: number): Response {
  return new Response(JSON.stringify(body), { status, headers: { 'content-type': 'application/json' } });
}

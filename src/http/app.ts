import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { type Context, Hono } from 'hono';
import { BerthError, ERROR_STATUS } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import { measure, secondsSince } from '../core/measurements.ts';
import { validate } from '../core/validate.ts';
import { readJson } from './body.ts';
import { allowOrigin, answerPreflight } from './cors.ts';
import { EVENTS_TYPE } from './events.ts';
import { errorBody } from './failure.ts';
import type { Gate } from './gate.ts';
import type { OpenRequests } from './open-requests.ts';
import { isDialect } from './open-terminal/base.ts';
import type { Route } from './route.ts';
import { failSocket } from './sockets/accept.ts';
import { wantsSocket } from './sockets/upgrades.ts';

type Env = { Bindings: HttpBindings };

export function createApp(parts: { routes: Route[]; gate: Gate; open: OpenRequests; log: Log }): Hono<Env> {
  const { routes, gate, open, log } = parts;

  /** Every reply is inert unless its route says otherwise, so none can forget that it holds users' content. */
  function prepare({ env: { incoming, outgoing } }: Context<Env>): void {
    outgoing
      .setHeader('content-security-policy', 'sandbox')
      .setHeader('x-content-type-options', 'nosniff')
      // Or a page on another port of this host could load a file as its script or image, with the cookie.
      .setHeader('cross-origin-resource-policy', 'same-origin')
      .setHeader('cache-control', 'no-store');
    const origin = gate.sharedWith(incoming);
    if (origin) allowOrigin(outgoing, origin);
  }

  async function serve(c: Context<Env>, route: Route): Promise<Response> {
    const { incoming, outgoing } = c.env;
    prepare(c);
    const ending = new AbortController();
    const start = performance.now();
    outgoing.once('close', () => {
      if (!outgoing.writableFinished) ending.abort();
      const status = statusOf(c.env);
      measure({
        of: 'request',
        method: route.method,
        route: route.path,
        status,
        seconds: secondsSince(start),
      });
    });
    if (route.prelude) await route.prelude(incoming);
    const admission =
      route.probe && route.needs === 'nothing'
        ? gate.waveThrough(incoming)
        : gate.admit(incoming, route.needs, route);
    const params = c.req.param();
    const query = route.query && validate(route.query, c.req.query());
    const bodyBytes =
      route.bodyBytes?.(params) ??
      (route.needs === 'nothing' ? LIMITS.strangerBodyBytes : LIMITS.jsonBodyBytes);
    const body = route.body && validate(route.body, await readJson(incoming, bodyBytes));
    const { visitor, check } = admission;
    try {
      const reply = await open.during(ending, admission, async () =>
        // The body may have taken any time to come.
        route.handle({
          principal: check(),
          admission,
          visitor,
          params,
          query,
          body,
          signal: ending.signal,
          incoming,
          outgoing,
        }),
      );
      return reply ? json(reply, route.status ?? 200) : RESPONSE_ALREADY_SENT;
    } catch (error) {
      gate.noteDenial(error, incoming, admission.admitted);
      throw error;
    } finally {
      if (route.endsAccess) open.endRefused();
    }
  }

  function preflight(c: Context<Env>): Response {
    const { incoming, outgoing } = c.env;
    prepare(c);
    // For its refusal. A listed origin is answered under any name, as its call with a key will be.
    if (!gate.sharedWith(incoming)) gate.admit(incoming, 'nothing');
    answerPreflight(incoming, outgoing);
    return RESPONSE_ALREADY_SENT;
  }

  function fail(failure: unknown, c: Context<Env>): Response {
    const { outgoing } = c.env;
    if (outgoing.destroyed) return RESPONSE_ALREADY_SENT;
    const body = errorBody(failure, log);
    if (failSocket(c.env.incoming, body)) return RESPONSE_ALREADY_SENT;
    if (!outgoing.headersSent) {
      const status = ERROR_STATUS[body.error.code];
      const wait = body.error.details?.retry_after;
      if (status === 401) outgoing.setHeader('www-authenticate', 'Bearer');
      if (status === 429 && typeof wait === 'number') outgoing.setHeader('retry-after', Math.ceil(wait));
      return json(isDialect(c.req.path) ? { detail: body.error.message } : body, status);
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
  app.notFound((c) => {
    if (c.req.method === 'OPTIONS') return preflight(c);
    prepare(c);
    return fail(new BerthError('not_found', `There is no route ${c.req.method} ${c.req.path}.`), c);
  });
  log.debug({ routes: app.routes.map(({ method, path }) => `${method} ${path}`) }, 'routes');
  return app;
}

/** A socket's handshake is answered past `outgoing`. */
function statusOf({ incoming, outgoing }: HttpBindings): number {
  if (outgoing.headersSent) return outgoing.statusCode;
  return wantsSocket(incoming) ? 101 : ERROR_STATUS.cancelled;
}

function json(body: object, status: number): Response {
  return new Response(JSON.stringify(body), { status, headers: { 'content-type': 'application/json' } });
}

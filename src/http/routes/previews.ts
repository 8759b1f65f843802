import { z } from 'zod';
import { doneBy } from '../../accounts/trail.ts';
import { BerthError } from '../../core/errors.ts';
import { validate } from '../../core/validate.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { Surface } from '../../policy/origin.ts';
import type { Principal, User } from '../../policy/principal.ts';
import type { Computer } from '../../runtime/computer.ts';
import { listPorts } from '../../runtime/ports.ts';
import type { Audit } from '../../store/audit.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { like } from '../like-tool.ts';
import type { OpenRequests } from '../open-requests.ts';
import { forward } from '../previews/forward.ts';
import type { Previews } from '../previews/previews.ts';
import { type Route, type RouteRequest, route } from '../route.ts';

interface Parts {
  previews: Previews;
  tools: Pipeline;
  audit: Audit;
  open: OpenRequests;
  computerOf(user: User): Computer;
}

const portSchema = z.int().min(1).max(65535);
const paramsSchema = z.object({ port: z.coerce.number().pipe(portSchema) });
const pathSchema = z
  .string()
  .max(2000)
  .regex(/^\/(?![/\\])[^\p{Cc}\p{Cs}]*$/u, 'expected a path that starts with one slash, such as /docs')
  .transform((path) => path.replace(/[^!-~]+/g, encodeURIComponent));

const PROXY = '/open-terminal/proxy';
const needs = 'command.run';

/** Berth's own routes, and Open WebUI's list of ports and its proxy. */
export function previewRoutes({ previews, tools, audit, open, computerOf }: Parts): Route[] {
  /** A server may well run commands, so a group that has none has no previews either. */
  function reach(
    request: Omit<RouteRequest<string, unknown, unknown>, 'params'>,
    surface?: Surface,
  ): Computer {
    const call = like('execute_cmd', request);
    const origin = { ...call.origin, surface: surface ?? call.origin.surface };
    tools.permitOwnSequel(request.principal, { ...call, origin });
    return computerOf(userOf(request.principal));
  }

  async function proxy(request: RouteRequest<'/:port', unknown, unknown>): Promise<undefined> {
    // Any page of this host could otherwise send the servers requests with its viewer's cookie.
    if (request.principal.signedIn)
      throw new BerthError('forbidden', 'This proxy takes a key. In a browser, open a preview.');
    const { port } = validate(paramsSchema, request.params);
    const rest = request.incoming.url?.replace(/^(\/[^/?]*){3}\/?/, '');
    // Without allow-same-origin, its scripts belong to no origin at all.
    request.outgoing.setHeader('content-security-policy', 'sandbox allow-scripts allow-forms');
    const target = {
      computer: reach(request, 'terminal'),
      port,
      path: `/${rest}`,
      prefix: `${PROXY}/${port}`,
    };
    // A socket may stay open for days, and must not outlast the rules that let it through.
    const check = (): Principal => {
      const principal = request.admission.check();
      reach({ ...request, principal }, 'terminal');
      return principal;
    };
    const ending = new AbortController();
    const signal = AbortSignal.any([request.signal, ending.signal]);
    await open.during(ending, { admitted: request.principal, check }, () =>
      forward({ ...request, signal }, target),
    );
    return undefined;
  }

  return [
    route({ method: 'GET', path: '/v1/ports', needs, handle: (request) => listPorts(reach(request)) }),
    route({
      method: 'POST',
      path: '/v1/previews',
      needs,
      body: z.strictObject({ port: portSchema, path: pathSchema.default('/') }),
      status: 201,
      async handle(request) {
        const { principal, body, admission } = request;
        const link = await previews.link(reach(request), body.port, body.path, admission);
        audit.record('security.preview_opened', doneBy(principal, userOf(principal), { port: body.port }));
        return link;
      },
    }),
    route({
      method: 'DELETE',
      path: '/v1/previews/:port',
      needs,
      handle({ principal, params }) {
        previews.close(userOf(principal).id, validate(paramsSchema, params).port);
        return {};
      },
    }),

    route({
      method: 'GET',
      path: '/open-terminal/ports',
      needs,
      handle: (request) => listPorts(reach(request, 'terminal')),
    }),
    ...(['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] as const).map((method) =>
      route({ method, path: `${PROXY}/:port/*`, needs, handle: proxy }),
    ),
  ];
}

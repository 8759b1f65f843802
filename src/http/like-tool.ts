import type { Namespace } from '../files/namespaces.ts';
import type { ToolName } from '../tools/list.ts';
import type { Like, Pipeline } from '../tools/pipeline.ts';
import { originOf } from './origin.ts';
import { type Route, type RouteRequest, route } from './route.ts';

interface NamespaceRoute<Path extends string, Body, Query> extends Omit<Route<Path, Body, Query>, 'handle'> {
  /** The tool whose rules hold for it. */
  like: ToolName;
  handle(
    request: RouteRequest<Path, Body, Query>,
    namespace: Namespace,
  ): Promise<object | undefined> | object;
}

/** The only way for a route to reach a namespace, so that none is a way round a security group. */
export function namespaceRoute<Path extends string, Body, Query>(
  tools: Pipeline,
  { like: tool, handle, ...definition }: NamespaceRoute<Path, Body, Query>,
): Route {
  return route<Path, Body, Query>({
    ...definition,
    handle: (request) =>
      tools.within(request.principal, like(tool, request), async (namespace) => handle(request, namespace)),
  });
}

/** Describes a request to policy as a call of the tool whose work it does. */
export function like(
  tool: ToolName,
  { incoming, signal, query, body }: Omit<RouteRequest<string, unknown, unknown>, 'params'>,
): Like {
  const { method, url = '', headers } = incoming;
  const sent = body ?? { upload_bytes: headers['content-length'] };
  const input = { request: `${method} ${url.split('?')[0]}`, ...Object(query), ...Object(sent) };
  return { tool, arguments: input, origin: originOf(incoming), signal };
}

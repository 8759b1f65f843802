import { VERSION } from '../../core/package.ts';
import { TOOLS } from '../../tools/list.ts';
import type { Tool } from '../../tools/tool.ts';
import type { Route } from '../route.ts';
import { ACTING_HEADERS, ERROR_SCHEMAS, ORIGIN_HEADERS, REFUSAL, SECURITY_SCHEMES } from './common.ts';
import { NOTES } from './notes.ts';
import { operationOf, templateOf } from './operation.ts';
import type { Replies } from './replies.ts';
import type { Document, Operation } from './shapes.ts';
import { SUMMARIES } from './summaries.ts';

/** The OpenAPI document of a route table, with one operation for each tool. */
export function describeApi(routes: Route[], replies: Replies): Document {
  const paths: Document['paths'] = {};
  const add = ({ method, path }: Route, operation: Operation): void => {
    paths[templateOf(path)] = { ...paths[templateOf(path)], [method.toLowerCase()]: operation };
  };

  for (const route of routes.filter(isApi)) {
    const key = `${route.method} ${route.path}`;
    if (key !== 'POST /v1/tools/:name') {
      add(route, operationOf(route, { summary: SUMMARIES[key], ...replies.routes[key], ...NOTES[key] }));
      continue;
    }
    for (const { name, description, needs, input } of TOOLS as readonly Tool[]) {
      const own = { ...route, path: `/v1/tools/${name}`, needs, body: input };
      const note = { summary: name, description, ...replies.routes[`POST ${own.path}`] };
      add(own, { ...operationOf(own, note), operationId: name });
    }
  }

  return {
    openapi: '3.1.0',
    info: {
      title: 'Berth',
      version: VERSION,
      description:
        "One permanent Debian container for each person's AI agent. Clients must tolerate new fields, error codes and states.",
      license: { name: 'MIT', identifier: 'MIT' },
    },
    servers: [{ url: '/' }],
    security: [{ key: [] }, { cookie: [] }],
    paths,
    components: {
      securitySchemes: SECURITY_SCHEMES,
      parameters: Object.fromEntries([...ACTING_HEADERS, ...ORIGIN_HEADERS].map((one) => [one.name, one])),
      responses: { Refusal: REFUSAL },
      schemas: { ...replies.schemas, ...ERROR_SCHEMAS },
    },
  };
}

/** A page is what anybody may GET outside /v1. The Open WebUI dialect has a document of its own. */
function isApi({ method, path, needs, probe }: Route): boolean {
  if (path.startsWith('/open-terminal')) return false;
  // Its other methods only say that they are not allowed.
  if (path === '/mcp') return method === 'POST';
  const isPage = method === 'GET' && needs === 'nothing' && !probe && !/^\/v1\/|^\/openapi\.json$/.test(path);
  return !isPage;
}

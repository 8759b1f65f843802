import { z } from 'zod';
import { forModels } from '../../core/model-schema.ts';
import { VERSION } from '../../core/package.ts';
import type { ToolName } from '../../tools/list.ts';
import type { Route } from '../route.ts';
import { BASE } from './base.ts';

/** A route that Open WebUI offers to its model as a tool. */
export interface Operation {
  /** Open WebUI knows some by name, and refreshes its sidebar after them. */
  id: string;
  description: string;
  /** The tool whose rules hold for it. */
  like: ToolName;
  route: Route;
}

/** Open WebUI reads a parameter's type and description from its top level, so nothing here is a union or a reference. */
export function specOf(operations: Operation[]): object {
  const paths: Record<string, object> = {};
  for (const { id, description, route } of operations) {
    const path = route.path.slice(BASE.length).replace(/:(\w+)/g, '{$1}');
    const body = route.body && {
      required: true,
      content: { 'application/json': { schema: json(route.body) } },
    };
    paths[path] = {
      ...paths[path],
      [route.method.toLowerCase()]: {
        operationId: id,
        description,
        parameters: parametersOf(route),
        requestBody: body,
        responses: { 200: { description: 'The result.' } },
      },
    };
  }
  return { openapi: '3.1.0', info: { title: 'Berth', version: VERSION }, servers: [{ url: BASE }], paths };
}

function parametersOf({ path, query }: Route): object[] {
  const { properties = {}, required = [] } = query ? json(query) : {};
  return [
    ...[...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
      name,
      in: 'path',
      required: true,
      schema: { type: 'string' },
    })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: 'query',
      required: required.includes(name),
      schema,
    })),
  ];
}

function json(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  return forModels(z.toJSONSchema(schema));
}

import { z } from 'zod';
import { connectorOf } from '../../core/connector-names.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { originOf } from '../origin.ts';
import { type Route, route } from '../route.ts';

export function toolRoutes(pipeline: Pipeline): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/tools',
      needs: 'identified',
      handle: ({ principal, incoming }) => ({ tools: pipeline.listFor(principal, originOf(incoming)) }),
    }),
    route({
      method: 'POST',
      path: '/v1/tools/:name',
      // The pipeline checks what the tool itself needs.
      needs: 'namespace.read',
      body: z.unknown(),
      bodyBytes: ({ name }) =>
        !connectorOf(name) && pipeline.find(name).carriesContent
          ? LIMITS.contentBodyBytes
          : LIMITS.jsonBodyBytes,
      handle: ({ principal, params, body, incoming, signal }) =>
        pipeline.call(principal, params.name, body, { origin: originOf(incoming), signal }),
    }),
  ];
}

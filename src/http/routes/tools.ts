import { LIMITS } from '../../core/limits.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { readJson } from '../body.ts';
import { type Route, route } from '../route.ts';

export function toolRoutes(pipeline: Pipeline): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/tools',
      needs: 'identified',
      handle: ({ principal }) => ({ tools: pipeline.list(principal) }),
    }),
    route({
      method: 'POST',
      path: '/v1/tools/:name',
      // The pipeline checks what the tool itself needs.
      needs: 'namespace.read',
      async handle({ principal, params, incoming, signal }) {
        const { carriesContent } = pipeline.find(params.name);
        const input = await readJson(
          incoming,
          carriesContent ? LIMITS.contentBodyBytes : LIMITS.jsonBodyBytes,
        );
        return pipeline.call(principal, params.name, input, { signal });
      },
    }),
  ];
}

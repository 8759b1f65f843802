import { z } from 'zod';
import { userOf } from '../../policy/capabilities.ts';
import type { Principal } from '../../policy/principal.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { like } from '../like-tool.ts';
import { type Route, route } from '../route.ts';

export function runtimeRoutes(
  runtime: Runtime,
  tools: Pipeline,
  onLogin: (principal: Principal) => void,
): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/runtime',
      needs: 'namespace.read',
      handle: ({ principal }) => runtime.status(userOf(principal).id),
    }),
    route({
      method: 'PATCH',
      path: '/v1/runtime',
      needs: 'command.run',
      body: z.strictObject({ always_awake: z.boolean() }),
      async handle(request) {
        const { id } = userOf(request.principal);
        if (request.body.always_awake) tools.permit(request.principal, like('execute_cmd', request));
        await runtime.keepAwake(id, request.body.always_awake);
        return runtime.status(id);
      },
    }),
    route({
      method: 'POST',
      path: '/v1/runtime/ensure',
      needs: 'namespace.read',
      async handle({ principal }) {
        const ensured = await runtime.ensure(userOf(principal).id);
        // After the reply has gone.
        setImmediate(onLogin, principal);
        return ensured;
      },
    }),
    route({
      method: 'POST',
      path: '/v1/runtime/recreate',
      needs: 'command.run',
      handle(request) {
        tools.permit(request.principal, like('execute_cmd', request));
        return runtime.ensure(userOf(request.principal).id, { recreate: true });
      },
    }),
  ];
}

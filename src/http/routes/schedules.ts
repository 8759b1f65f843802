import { userOf } from '../../policy/capabilities.ts';
import type { User } from '../../policy/principal.ts';
import type { Caller } from '../../schedules/job.ts';
import { scheduleInputSchema } from '../../schedules/schedule.ts';
import type { Schedules } from '../../schedules/schedules.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { like } from '../like-tool.ts';
import { type Route, route } from '../route.ts';

type Request = Parameters<typeof like>[1];

/** The rules for the schedule tool hold for all of these. */
export function scheduleRoutes(schedules: Schedules, tools: Pipeline): Route[] {
  /** Looking and stopping never ask for approval. */
  function owner(request: Request): User {
    tools.permitOwnSequel(request.principal, like('schedule', request));
    return userOf(request.principal);
  }

  function caller(request: Request): Caller {
    const call = like('schedule', request);
    tools.permit(request.principal, call);
    return { principal: request.principal, origin: call.origin, byAgent: false };
  }

  return [
    route({
      method: 'GET',
      path: '/v1/schedules',
      needs: 'namespace.read',
      handle: (request) => schedules.list(owner(request)),
    }),
    route({
      method: 'POST',
      path: '/v1/schedules',
      needs: 'command.run',
      body: scheduleInputSchema,
      status: 201,
      handle: (request) => schedules.create(caller(request), request.body),
    }),
    route({
      method: 'GET',
      path: '/v1/schedules/:id',
      needs: 'namespace.read',
      handle: (request) => schedules.get(owner(request), request.params.id),
    }),
    route({
      method: 'PATCH',
      path: '/v1/schedules/:id',
      needs: 'command.run',
      body: scheduleInputSchema,
      handle: (request) => schedules.update(caller(request), request.params.id, request.body),
    }),
    route({
      method: 'DELETE',
      path: '/v1/schedules/:id',
      needs: 'command.run',
      handle: (request) => schedules.delete(caller(request), request.params.id),
    }),
    route({
      method: 'GET',
      path: '/v1/schedules/:id/runs',
      needs: 'namespace.read',
      handle: (request) => ({ runs: schedules.runs(owner(request), request.params.id) }),
    }),
    route({
      method: 'POST',
      path: '/v1/schedules/:id/runs',
      needs: 'command.run',
      status: 201,
      handle: (request) => schedules.runNow(caller(request), request.params.id),
    }),
    route({
      method: 'POST',
      path: '/v1/schedules/:id/stop',
      needs: 'command.run',
      handle: (request) => schedules.stop(owner(request), request.params.id),
    }),
  ];
}

import { userOf } from '../../policy/capabilities.ts';
import type { Principal, User } from '../../policy/principal.ts';
import type { Computer } from '../../runtime/computer.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { endProcess, listProcesses, type ProcessListing, readUsage } from '../../runtime/usage.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { like } from '../like-tool.ts';
import { type Route, route } from '../route.ts';

interface Parts {
  runtime: Runtime;
  tools: Pipeline;
  scrub(user: User, text: string): string;
}

/** What a user's own computer uses and runs. None of it wakes the computer. */
export function usageRoutes({ runtime, tools, scrub }: Parts): Route[] {
  const computerOf = (principal: Principal): Computer => runtime.computer(userOf(principal).id);
  return [
    route({
      method: 'GET',
      path: '/v1/runtime/usage',
      needs: 'namespace.read',
      handle: async ({ principal }) => ({ usage: await readUsage(computerOf(principal)) }),
    }),
    route({
      method: 'GET',
      path: '/v1/runtime/processes',
      needs: 'command.run',
      async handle(request): Promise<ProcessListing> {
        tools.permitOwnSequel(request.principal, like('execute_cmd', request));
        const user = userOf(request.principal);
        const { processes, truncated } = await listProcesses(computerOf(request.principal));
        return {
          processes: processes.map((each) => ({ ...each, command: scrub(user, each.command) })),
          truncated,
        };
      },
    }),
    route({
      method: 'DELETE',
      path: '/v1/runtime/processes/:id',
      needs: 'command.run',
      async handle(request) {
        tools.permit(request.principal, like('execute_cmd', request));
        await endProcess(computerOf(request.principal), request.params.id);
        return {};
      },
    }),
  ];
}

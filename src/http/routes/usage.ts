import { statfs } from 'node:fs/promises';
import type { DataFolder } from '../../core/data-folder.ts';
import type { DiskUse, Measured } from '../../files/host/disk-use.ts';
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
  data: DataFolder;
  diskUse: DiskUse;
  scrub(user: User, text: string): string;
}

export interface DiskStatus {
  /** Each is null until it has been measured once. */
  home: Measured | null;
  packages: Measured | null;
  /** In bytes, of the disk that holds the data folder. */
  box: { free: number; total: number };
}

/** What a user's own computer uses and runs. None of it wakes the computer. */
export function usageRoutes({ runtime, tools, data, diskUse, scrub }: Parts): Route[] {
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
      path: '/v1/runtime/disk',
      needs: 'namespace.read',
      async handle({ principal }): Promise<DiskStatus> {
        const { id } = userOf(principal);
        const [home, packages, { bavail, blocks, bsize }] = await Promise.all([
          diskUse.of(data.home(id)),
          diskUse.of(data.installs(id)),
          statfs(data.root),
        ]);
        return { home, packages, box: { free: bavail * bsize, total: blocks * bsize } };
      },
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

import { doneBy } from '../../accounts/trail.ts';
import type { Users } from '../../accounts/users.ts';
import { BerthError } from '../../core/errors.ts';
import type { User } from '../../policy/principal.ts';
import type { Health } from '../../runtime/health.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Audit } from '../../store/audit.ts';
import { type Route, route } from '../route.ts';

export interface ListedComputer extends Health {
  user: string;
  active: boolean;
}

/** Everybody's computers, for an admin. */
export function computerRoutes(runtime: Runtime, users: Users, audit: Audit): Route[] {
  function owner(username: string): User {
    const user = users.get(username);
    if (user.active) return user;
    throw new BerthError(
      'conflict',
      `${user.username} is deactivated, and has no computer. Activate them first.`,
    );
  }

  return [
    route({
      method: 'GET',
      path: '/v1/computers',
      needs: 'admin',
      async handle(): Promise<{ computers: ListedComputer[] }> {
        const healthOf = await runtime.survey();
        const all = await Promise.all(
          users
            .list()
            .map(async ({ id, username, active }) => ({ user: username, active, ...(await healthOf(id)) })),
        );
        // A deactivated account's container should be gone, so one that is not is worth seeing.
        return { computers: all.filter(({ active, state }) => active || state !== 'absent') };
      },
    }),
    route({
      method: 'POST',
      path: '/v1/computers/:username/ensure',
      needs: 'admin',
      handle: ({ params }) => runtime.ensure(owner(params.username).id),
    }),
    route({
      method: 'POST',
      path: '/v1/computers/:username/recreate',
      needs: 'admin',
      handle({ principal, params }) {
        const user = owner(params.username);
        audit.record('security.computer_recreated', doneBy(principal, user));
        return runtime.ensure(user.id, { recreate: true, reason: 'an admin asked for it' });
      },
    }),
  ];
}

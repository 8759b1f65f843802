import type { TimeZones } from '../../accounts/time-zones.ts';
import type { Users } from '../../accounts/users.ts';
import { Delegations } from '../../chat/delegation/delegations.ts';
import { Exchanges } from '../../chat/delegation/exchanges.ts';
import { History } from '../../chat/delegation/history.ts';
import { Runs } from '../../chat/delegation/runs.ts';
import type { Models } from '../../chat/models/models.ts';
import type { ConversationStore } from '../../chat/store.ts';
import type { Turns } from '../../chat/turns.ts';
import type { DataFolder } from '../../core/data-folder.ts';
import type { Namespaces } from '../../files/namespaces.ts';
import type { Route } from '../../http/route.ts';
import { delegationRoutes } from '../../http/routes/delegations.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Agents } from '../../prompt/agents.ts';
import type { Roster } from '../../prompt/roster.ts';
import type { Sandboxes } from '../../runtime/sandboxes.ts';
import type { UserDatabases } from '../../store/user-databases.ts';
import type { Delegate } from '../../tools/delegation.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import type { Placement } from '../../tools/placement.ts';

export interface ForDelegation {
  data: DataFolder;
  users: Users;
  timeZones: TimeZones;
  userDatabases: UserDatabases;
  namespaces: Namespaces;
  sandboxes: Sandboxes;
  policy: Policy;
  agents: Agents;
  roster: Roster;
  pipeline: Pipeline;
  placement: Placement;
}

export function assembleDelegation(
  given: ForDelegation & { store: ConversationStore; turns: Turns; models: Models },
): { delegate: Delegate; routes: Route[]; stop(id: string): Promise<void>; close(): void } {
  const { users, userDatabases, store, placement } = given;
  let closed = false;
  const runs = new Runs({
    ...given,
    history: new History(userDatabases, store),
    zoneOf: (id) => given.timeZones.of(id),
    mayRecord: (id) => !closed && users.byId(id) !== undefined,
  });
  const delegations = new Delegations({ ...given, runs, exchanges: new Exchanges(given) });
  return {
    delegate: (assignment, delegator) => delegations.run(assignment, delegator),
    routes: delegationRoutes(runs, (origin) => placement.requireOwn(origin)),
    stop: (id) => runs.stop(id),
    close() {
      closed = true;
    },
  };
}

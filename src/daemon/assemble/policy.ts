import { GroupChanges } from '../../accounts/group-changes.ts';
import type { Users } from '../../accounts/users.ts';
import { explain } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import type { Settings } from '../../core/settings.ts';
import type { Route } from '../../http/route.ts';
import { auditRoutes } from '../../http/routes/audit.ts';
import { approvalRoutes, groupRoutes } from '../../http/routes/policy.ts';
import { AgentAccess, type Audience } from '../../policy/agent-access.ts';
import { Approvals } from '../../policy/approvals.ts';
import { Deciders } from '../../policy/deciders.ts';
import type { Groups } from '../../policy/groups.ts';
import { Policy } from '../../policy/policy.ts';
import type { AccessChanges } from '../../sharing/access-changes.ts';
import type { Audit } from '../../store/audit.ts';
import type { Database } from '../../store/database.ts';

interface Given {
  db: Database;
  settings: Settings;
  log: Log;
  audit: Audit;
  users: Users;
  groups: Groups;
  changes: AccessChanges;
  audienceOf(agent: string): Audience | undefined;
  afterNewRules(userId: string): void;
  baseUrl(): string;
  canSignIn(userId: string): boolean;
}

interface Guarding {
  policy: Policy;
  approvals: Approvals;
  routes: Route[];
  /** What a user was asked, granted or told under their old rules no longer holds. */
  onNewRules(userId: string): void;
  close(): void;
}

const PRUNE_INTERVAL_MS = 3600_000;

export function assemblePolicy(given: Given): Guarding {
  const { db, settings, log, audit, users, groups, changes, afterNewRules, baseUrl, canSignIn } = given;
  const approvals = new Approvals(db, audit, baseUrl);
  const deciders = new Deciders({ approvals, groups, audit, people: users, canSignIn });

  function onNewRules(userId: string): void {
    approvals.withdraw(userId);
    afterNewRules(userId);
  }

  function prune(): void {
    try {
      audit.prune();
      approvals.prune();
    } catch (error) {
      log.warn({ cause: explain(error) }, 'old audit entries and approvals could not be erased');
    }
  }
  prune();
  const pruning = setInterval(prune, PRUNE_INTERVAL_MS).unref();

  return {
    policy: new Policy({
      groups,
      agents: new AgentAccess(db, given.audienceOf),
      approvals,
      audit,
      callsPerHour: settings.tool_calls_per_hour,
    }),
    approvals,
    routes: [
      ...groupRoutes(new GroupChanges({ groups, users, changes, audit, onNewRules })),
      ...approvalRoutes(deciders),
      ...auditRoutes(audit, users),
    ],
    onNewRules,
    close: () => clearInterval(pruning),
  };
}

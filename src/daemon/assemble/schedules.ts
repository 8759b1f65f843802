import type { TimeZones } from '../../accounts/time-zones.ts';
import type { Users } from '../../accounts/users.ts';
import { type AuthorParts, Authors } from '../../chat/scheduled/authors.ts';
import { SchedulePerformer } from '../../chat/scheduled/performer.ts';
import type { Log } from '../../core/log.ts';
import type { Route } from '../../http/route.ts';
import { scheduleRoutes } from '../../http/routes/schedules.ts';
import { timeZoneRoutes } from '../../http/routes/time-zone.ts';
import { RunLog } from '../../schedules/run-log.ts';
import { Scheduler } from '../../schedules/scheduler.ts';
import { Schedules } from '../../schedules/schedules.ts';
import { ScheduleStore } from '../../schedules/store.ts';
import type { Keyring } from '../../secrets/keyring.ts';
import type { Audit } from '../../store/audit.ts';
import type { Database } from '../../store/database.ts';
import type { UserDatabases } from '../../store/user-databases.ts';
import type { Placement } from '../../tools/placement.ts';

type ForPerformer = Omit<ConstructorParameters<typeof SchedulePerformer>[0], 'authors' | 'userOf'>;

interface Given extends AuthorParts, ForPerformer {
  db: Database;
  log: Log;
  audit: Audit;
  users: Users;
  timeZones: TimeZones;
  keyring: Keyring;
  userDatabases: UserDatabases;
  placement: Placement;
}

export interface Scheduling {
  schedules: Schedules;
  routes: Route[];
  /** Call it once commands can run. */
  start(): void;
  onAccountChange(userId: string): void;
  close(): void;
}

export function assembleSchedules(given: Given): Scheduling {
  const { db, log, audit, users, timeZones, userDatabases, pipeline, placement } = given;
  const sealer = given.keyring.sealer('conversations');
  const userOf = (id: string) => users.byId(id);
  const authors = new Authors(given);
  const store = new ScheduleStore(db, userDatabases, sealer);
  const common = {
    store,
    runLog: new RunLog(userDatabases, sealer),
    now: Date.now,
    zoneOf: (id: string) => timeZones.of(id),
  };
  const performer = new SchedulePerformer({ ...given, authors, userOf });
  const scheduler = new Scheduler({ ...common, performer, log, userOf });
  const schedules = new Schedules({ ...common, scheduler, authorship: authors, audit });

  timeZones.followBox(() => store.flag());
  timeZones.on('changed', (id) => {
    store.flag(id);
    scheduler.replan(id);
    store.index(id);
    scheduler.lookSoon();
  });

  return {
    schedules,
    routes: [...scheduleRoutes(schedules, pipeline), ...timeZoneRoutes(timeZones, placement)],
    start: () => scheduler.start(),
    onAccountChange(id) {
      if (users.byId(id)?.active) scheduler.lookSoon();
      else scheduler.runner.stopAllOf(id, 'This account was deactivated.');
    },
    close: () => scheduler.close(),
  };
}

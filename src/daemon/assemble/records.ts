import { Keys } from '../../accounts/keys.ts';
import { SignIns } from '../../accounts/sign-ins.ts';
import { TimeZones } from '../../accounts/time-zones.ts';
import { Users } from '../../accounts/users.ts';
import { Writers } from '../../accounts/writers.ts';
import type { DataFolder } from '../../core/data-folder.ts';
import type { Log } from '../../core/log.ts';
import type { Settings } from '../../core/settings.ts';
import { Groups } from '../../policy/groups.ts';
import { Spaces } from '../../sharing/spaces.ts';
import { Audit } from '../../store/audit.ts';
import type { Database } from '../../store/database.ts';
import { Discards } from '../../store/discards.ts';
import { Meta } from '../../store/meta.ts';

interface Given {
  settings: Settings;
  data: DataFolder;
  db: Database;
  log: Log;
}

interface Records {
  meta: Meta;
  users: Users;
  timeZones: TimeZones;
  audit: Audit;
  groups: Groups;
  keys: Keys;
  signIns: SignIns;
  writers: Writers;
  spaces: Spaces;
  discards: Discards;
}

/** The tables of system.db that several parts use. */
export function assembleRecords({ settings, data, db, log }: Given): Records {
  const users = new Users(db);
  const audit = new Audit(db, log, settings.audit_days);
  const meta = new Meta(db);
  return {
    meta,
    users,
    timeZones: new TimeZones({ db, data, meta, boxZone: settings.time_zone }),
    audit,
    groups: new Groups(db),
    keys: new Keys(db, users, audit),
    signIns: new SignIns(db),
    writers: new Writers(db, audit),
    spaces: new Spaces(db),
    discards: new Discards(db, data),
  };
}

import { BerthError } from '../core/errors.ts';
import type { APP_ROLES } from '../core/roles.ts';
import { suggest } from '../core/validate.ts';
import { authorize } from '../policy/capabilities.ts';
import { DEFAULT_GROUP } from '../policy/group.ts';
import type { Groups } from '../policy/groups.ts';
import type { Principal } from '../policy/principal.ts';
import type { Folders } from '../sharing/folders.ts';
import type { Access } from '../sharing/spaces.ts';
import type { Audit } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import { doneBy } from './trail.ts';

export interface AppDefaults {
  role: (typeof APP_ROLES)[number];
  group: string;
  folders: { name: string; access: Access }[];
}

export interface App extends AppDefaults {
  name: string;
  folders: { id: string; name: string; access: Access }[];
  /** How many it has made. */
  accounts: number;
}

interface Parts {
  db: Database;
  groups: Groups;
  folders: Folders;
  audit: Audit;
}

/** Apps, and what each gives to a new account. An app is a name that keys share, so it outlives any of them. */
export class Apps {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  names(): string[] {
    return this.#parts.db
      .prepare<[], string>(
        `SELECT name FROM apps UNION SELECT app FROM app_reach
         UNION SELECT app FROM api_keys WHERE scopes LIKE '%"act_for_users"%' ORDER BY 1`,
      )
      .pluck()
      .all();
  }

  requireKnown(name: string): string {
    const names = this.names();
    if (names.includes(name)) return name;
    const hint = names.length > 0 ? suggest(name, names) : '`berth connect` adds one';
    throw new BerthError('not_found', `There is no app named ${JSON.stringify(name)} (${hint})`);
  }

  /** The app that a request is about: the key's own, or any that an admin names. */
  meantBy(caller: Principal, named: string | undefined): string {
    const own = caller.scopes.includes('act_for_users') ? caller.app : undefined;
    if (own !== undefined && (named ?? own) === own) return own;
    authorize(caller, 'admin');
    if (named === undefined) throw new BerthError('invalid_input', 'Name the app with ?app=.');
    return this.requireKnown(named);
  }

  get(name: string): App {
    const { db } = this.#parts;
    const stored = db
      .prepare<[string], Pick<App, 'role' | 'group'>>(
        'SELECT role, security_group AS "group" FROM apps WHERE name = ?',
      )
      .get(name);
    const folders = db
      .prepare<[string], App['folders'][number]>(
        'SELECT id, name, access FROM app_folders JOIN spaces ON id = space_id WHERE app = ? ORDER BY slug',
      )
      .all(name);
    const accounts = Number(db.prepare('SELECT count(*) FROM app_users WHERE app = ?').pluck().get(name));
    return { name, role: 'operator', group: DEFAULT_GROUP, ...stored, folders, accounts };
  }

  /** Accounts that exist stay as they are, since an admin may have changed each. */
  change(caller: Principal, name: string, change: Partial<AppDefaults>): App {
    const { db, groups, audit } = this.#parts;
    if (change.group !== undefined) groups.get(change.group);
    const { role, group } = { ...this.get(this.requireKnown(name)), ...change };
    db.transaction(() => {
      db.prepare('INSERT OR REPLACE INTO apps VALUES (?, ?, ?)').run(name, role, group);
      if (change.folders) this.#setFolders(name, change.folders);
    })();
    const app = this.get(name);
    const folders = app.folders.map((folder) => `${folder.name}: ${folder.access}`);
    audit.record('security.app_changed', doneBy(caller, undefined, { name, role, group, folders }));
    return app;
  }

  #setFolders(app: string, wanted: AppDefaults['folders']): void {
    const { db, folders } = this.#parts;
    db.prepare('DELETE FROM app_folders WHERE app = ?').run(app);
    for (const { name, access } of wanted) {
      const folder = folders.get(name);
      if (access === 'write' && folder.most_access === 'read')
        throw new BerthError('read_only', `${folder.name} was linked read-only. Give read access.`);
      db.prepare('INSERT OR REPLACE INTO app_folders VALUES (?, ?, ?)').run(app, folder.id, access);
    }
  }
}

export function requireAppGroup(groups: Groups, group: string): void {
  if (groups.names().includes(group)) return;
  throw new BerthError(
    'conflict',
    `This app's security group, ${group}, was deleted. An admin can choose another with \`berth app set\`.`,
  );
}

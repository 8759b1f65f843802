import type { Accounts } from '../../accounts/accounts.ts';
import { AppLinks } from '../../accounts/app-links.ts';
import { AppUsers } from '../../accounts/app-users.ts';
import { Apps } from '../../accounts/apps.ts';
import { authenticator, signedInAs } from '../../accounts/authenticate.ts';
import { GroupAccounts } from '../../accounts/group-accounts.ts';
import { GroupChoice } from '../../accounts/group-choice.ts';
import { Invites } from '../../accounts/invites.ts';
import type { Keys } from '../../accounts/keys.ts';
import { Logins } from '../../accounts/logins.ts';
import { Pairings } from '../../accounts/pairings.ts';
import { SignInLinks } from '../../accounts/sign-in-links.ts';
import type { SignIns } from '../../accounts/sign-ins.ts';
import type { Users } from '../../accounts/users.ts';
import type { Writers } from '../../accounts/writers.ts';
import { explain } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import { ownAddressOf } from '../../core/own-address.ts';
import type { Settings } from '../../core/settings.ts';
import { browserOf } from '../../http/browser.ts';
import { SignInCookie } from '../../http/cookie.ts';
import { Gate } from '../../http/gate.ts';
import type { Route } from '../../http/route.ts';
import { appRoutes } from '../../http/routes/apps.ts';
import { authRoutes } from '../../http/routes/auth.ts';
import { groupChatRoutes } from '../../http/routes/group-chats.ts';
import { inviteRoutes } from '../../http/routes/invites.ts';
import { keyRoutes } from '../../http/routes/keys.ts';
import { pageRoutes } from '../../http/routes/pages.ts';
import { pairingRoutes } from '../../http/routes/pairings.ts';
import { userRoutes } from '../../http/routes/users.ts';
import { Site } from '../../http/site.ts';
import { Throttle } from '../../http/throttle.ts';
import { visitorReader } from '../../http/visitor.ts';
import type { Groups } from '../../policy/groups.ts';
import type { Principal, User } from '../../policy/principal.ts';
import type { Folders } from '../../sharing/folders.ts';
import type { Audit } from '../../store/audit.ts';
import type { Database } from '../../store/database.ts';
import type { Whereabouts } from '../whereabouts.ts';

interface Needs {
  settings: Settings;
  whereabouts: Whereabouts;
  db: Database;
  log: Log;
  installation: string;
  users: Users;
  keys: Keys;
  signIns: SignIns;
  groups: Groups;
  accounts: Accounts;
  writers: Writers;
  folders: Folders;
  audit: Audit;
  baseUrl(): string;
  localUrl(): string;
  /** Gets a person's computer ready. */
  warmUp(principal: Principal): Promise<void>;
}

/** The ways in: keys, sign-ins, invites and pairing, with their routes and the gate before all routes. */
export function assembleAccess(needs: Needs): { gate: Gate; routes: Route[]; invites: Invites } {
  const { settings, db, log, users, keys, signIns, groups, accounts, audit, baseUrl } = needs;
  // A login never waits for the container, and never fails because of it.
  const onLogin = (user: User): void =>
    void needs.warmUp(signedInAs(user)).catch((error: unknown) => {
      log.warn({ user: user.username, cause: explain(error) }, 'a computer could not be made ready');
    });
  const logins = new Logins({ db, users, signIns, audit, onLogin });
  const invites = new Invites({ db, users, groups, accounts, signIns, audit, baseUrl });
  const apps = new Apps({ db, groups, folders: needs.folders, audit });
  const appUsers = new AppUsers({ db, users, groups, apps, accounts, maxPerApp: settings.max_app_users });
  const groupAccounts = new GroupAccounts({ ...needs, apps, appUsers, maxPerApp: settings.max_app_users });

  const site = new Site({
    baseUrl,
    allowedHosts: settings.allowed_hosts,
    allowedOrigins: settings.allowed_origins,
  });
  const cookie = new SignInCookie(needs.installation);
  const gate = new Gate({
    authenticate: authenticator({ keys, signIns, users, appUsers, groupAccounts }),
    visitorOf: visitorReader(settings.trusted_proxies, log),
    throttle: new Throttle(settings.requests_per_second),
    site,
    cookie,
    audit,
  });

  const browser = browserOf(cookie, site);
  const routes = [
    ...pageRoutes(),
    ...userRoutes(users, accounts, new GroupChoice({ users, groups, accounts })),
    ...keyRoutes(keys),
    ...authRoutes(logins, browser),
    ...inviteRoutes(invites, logins, browser),
    ...pairingRoutes(new Pairings(db, users, audit), logins, browser),
    ...groupChatRoutes(apps, groupAccounts),
    ...appRoutes({
      apps,
      appUsers,
      links: new AppLinks({ db, users, signIns, apps, appUsers, audit }),
      signInLinks: new SignInLinks({ db, users, keys, appUsers, logins, audit, baseUrl }),
      browser,
      address: () =>
        ownAddressOf(
          settings.host,
          needs.localUrl(),
          baseUrl(),
          needs.whereabouts.behindBridge ? null : undefined,
        ),
    }),
  ];
  return { gate, routes, invites };
}

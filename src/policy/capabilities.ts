import { BerthError } from '../core/errors.ts';
import type { Principal, User } from './principal.ts';

/** Gives the reason for refusing, or undefined to allow. */
type Rule = (principal: Principal) => string | undefined;

const NO_USER =
  'This key belongs to no user. Name one with the X-Berth-User or X-User-Id header (on the command line, --user).';

const UNFILLED =
  "The app did not fill in X-User-Id. In the app's settings, set that header to its placeholder for the user's id. For one person's computer, use a key of theirs with no scope.";

const hasUser: Rule = ({ user, acting }) => (user ? undefined : acting ? UNFILLED : NO_USER);

const isNoViewer: Rule = (principal) =>
  principal.user?.role === 'viewer'
    ? `${principal.user.username} is a viewer, and can only read. An admin can change the role.`
    : hasUser(principal);

const isAdmin: Rule = ({ acting, scopes, user }) => {
  if (acting) return 'Acting for someone gives no admin rights. Send this without the user header.';
  return scopes.includes('admin') && (!user || user.role === 'admin')
    ? undefined
    : 'This needs a key with the admin scope.';
};

const isThemselves: Rule = (principal) => {
  if (principal.acting)
    return 'Acting for someone never reaches their account. Send this without the user header.';
  return principal.user ? undefined : isAdmin(principal);
};

const RULES = {
  identified: () => undefined,
  'namespace.read': hasUser,
  'namespace.write': isNoViewer,
  'command.run': isNoViewer,
  'key.manage': (principal) => {
    if (principal.acting)
      return 'Acting for someone never reaches their keys. Send this without the user header.';
    if (principal.byAppLink) return "A sign-in from an app's link cannot make keys. Ask an admin.";
    return principal.user ? isNoViewer(principal) : isAdmin(principal);
  },
  'account.read': isThemselves,
  /** Changing one's password, and ending one's sign-ins and keys: open to a viewer too. */
  'account.manage': isThemselves,
  /** Setting a whole value and deleting one, which tell the caller nothing. */
  'secret.set': isNoViewer,
  /** Reading a value or changing its grant. An agent may hold a plain key, so that is not enough. */
  'secret.reveal': ({ acting, signedIn, scopes }) =>
    !acting && (signedIn || scopes.includes('approve'))
      ? undefined
      : 'Only its owner can do this, signed in or with their own key that has the approve scope. Or set the value again.',
  /** An agent may hold a plain key, and an app the sign-in from its link. Neither may loosen its own rules. */
  'group.switch': ({ user, acting, byAppLink, scopes }) =>
    user && !acting && !byAppLink && scopes.includes('approve')
      ? undefined
      : 'Only the person can switch their group, signed in to Berth itself or with their own key that has the approve scope.',
  admin: isAdmin,
  /** A scraper's key lies in a file of settings, so it need not be able to do anything else. */
  'metrics.read': (principal) =>
    principal.scopes.includes('metrics')
      ? undefined
      : isAdmin(principal) &&
        'This needs a key with the metrics or the admin scope, sent without a user header.',
  'app.manage': (principal) =>
    principal.scopes.includes('act_for_users') && principal.user?.role !== 'viewer'
      ? undefined
      : isAdmin(principal) && "This needs an app's key, sent without a user header, or an admin.",
  /** Not with a key, which may be in an agent's hands. */
  'app.consent': ({ signedIn, byAppLink }) =>
    signedIn && !byAppLink
      ? undefined
      : 'Only a person who has signed in with a password or a paired device can link an app.',
  'skill.manage': (principal) =>
    isAdmin(principal) &&
    'Only an admin, with their own key, changes the skills that everybody has. Use the scope mine.',
  /** A backup holds everybody's private files, which being an admin gives no way to read. */
  'box.copy': (principal) =>
    isAdmin(principal) ??
    (principal.scopes.includes('act_for_any_user')
      ? undefined
      : 'This needs the CLI on the box itself, or a key with both the admin and act_for_any_user scopes.'),
  'host.link': ({ onBox }) =>
    onBox ? undefined : 'A host directory can be linked only with the CLI on the box itself.',
} satisfies Record<string, Rule>;

/** Every route and tool declares one. */
export type Capability = keyof typeof RULES;

export function can(principal: Principal, capability: Capability): boolean {
  return refusalOf(principal, capability) === undefined;
}

/** The one capability check. */
export function authorize(principal: Principal, capability: Capability): void {
  const refusal = refusalOf(principal, capability);
  if (refusal !== undefined) throw new BerthError('forbidden', refusal, { details: { capability } });
}

function refusalOf(principal: Principal, capability: Capability): string | undefined {
  if (!principal.user && String(principal.scopes) === 'metrics' && capability !== 'metrics.read')
    return 'This key can only read /metrics.';
  const reads = capability === 'identified' || capability === 'namespace.read';
  return RULES[capability](principal) ?? (reads ? undefined : principal.onlyReads);
}

export function userOf({ user, acting }: Principal): User {
  if (!user) throw new BerthError('forbidden', acting ? UNFILLED : NO_USER);
  return user;
}

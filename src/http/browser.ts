import type { Device, Login } from '../accounts/logins.ts';
import type { User } from '../policy/principal.ts';
import type { SignInCookie } from './cookie.ts';
import type { RouteRequest } from './route.ts';
import type { Site } from './site.ts';

type Request = Pick<RouteRequest<string, unknown, unknown>, 'visitor' | 'incoming' | 'outgoing'>;

export type SignedIn = { user: User; expires_at: string };

/** What the routes that sign a browser in and out share. */
export interface Browser {
  signIn(request: Request, login: Login): SignedIn;
  signOut(request: Request): void;
}

// In this order, since each also claims to be those after it.
const BROWSERS = {
  Edg: 'Edge',
  OPR: 'Opera',
  Firefox: 'Firefox',
  FxiOS: 'Firefox',
  CriOS: 'Chrome',
  Chrome: 'Chrome',
  Safari: 'Safari',
};
const SYSTEMS = {
  iPhone: 'iPhone',
  iPad: 'iPad',
  Android: 'Android',
  CrOS: 'ChromeOS',
  Windows: 'Windows',
  Macintosh: 'Mac',
  Linux: 'Linux',
};

export function browserOf(cookie: SignInCookie, site: Site): Browser {
  return {
    signIn({ visitor, outgoing }, { token, ...signedIn }) {
      cookie.write(outgoing, site.isSecure(visitor), token);
      return signedIn;
    },
    signOut: ({ visitor, outgoing }) => cookie.write(outgoing, site.isSecure(visitor)),
  };
}

/** A name by which a person knows this browser in their list, such as "Firefox on Android". */
export function deviceOf({ visitor, incoming }: Request): Device {
  const agent = incoming.headers['user-agent'] ?? '';
  const named = (names: Record<string, string>): string | undefined =>
    Object.entries(names).find(([mark]) => agent.includes(mark))?.[1];
  const name = [named(BROWSERS) ?? 'A program', named(SYSTEMS)].filter(Boolean).join(' on ');
  return { name, address: visitor.address };
}

import type { IncomingMessage } from 'node:http';
import type { Authenticate, Caller, Credentials } from '../accounts/authenticate.ts';
import { doneBy } from '../accounts/trail.ts';
import { tooMany } from '../core/buckets.ts';
import { BerthError, hasCode } from '../core/errors.ts';
import { authorize, type Capability } from '../policy/capabilities.ts';
import type { Principal } from '../policy/principal.ts';
import type { Audit, Details, SecurityEvent } from '../store/audit.ts';
import { appIdentityOf, groupChatOf, isForChatApps } from './app-identity.ts';
import type { SignInCookie } from './cookie.ts';
import type { Site } from './site.ts';
import type { Throttle } from './throttle.ts';
import type { Visitor } from './visitor.ts';

export interface Admission {
  visitor: Visitor;
  /** The caller as they were admitted. */
  admitted: Principal;
  /** The caller as of now. It throws once they may no longer make this request. */
  check(): Principal;
}

interface Parts {
  authenticate: Authenticate;
  visitorOf(incoming: IncomingMessage): Visitor;
  site: Site;
  cookie: SignInCookie;
  throttle: Throttle;
  audit: Audit;
}

type Leeway = Pick<Credentials, 'discovery' | 'makesNoAccount'>;

const NOBODY: Principal = { user: undefined, scopes: [], acting: false };

/** All that is checked before a body is read. It needs only the request, so it serves an upgrade as well. */
export class Gate {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** For a route that tells nothing and changes nothing. */
  waveThrough(incoming: IncomingMessage): Admission {
    return { visitor: this.#parts.visitorOf(incoming), admitted: NOBODY, check: () => NOBODY };
  }

  admit(incoming: IncomingMessage, needs: Capability | 'nothing', leeway: Leeway = {}): Admission {
    const { visitorOf, throttle } = this.#parts;
    const visitor = visitorOf(incoming);
    if (needs === 'nothing') {
      this.#checkHost(visitor);
      this.#checkOrigin(incoming, visitor, 'nothing');
      this.#slowDown(throttle.stranger(visitor.network), visitor);
      return { visitor, admitted: NOBODY, check: () => NOBODY };
    }

    let principal: Principal | undefined;
    try {
      const caller = this.#identify(incoming, visitor, leeway);
      principal = caller.principal;
      this.#slowDown(throttle.known(principal, visitor.network), visitor, principal);
      authorize(principal, needs);
      const check = (): Principal => {
        const current = caller.again();
        authorize(current, needs);
        return current;
      };
      return { visitor, admitted: principal, check };
    } catch (error) {
      this.noteDenial(error, incoming, principal);
      throw error;
    }
  }

  /** Audits a failure if it is a refusal by the capability check, which a handler may make too. */
  noteDenial(error: unknown, incoming: IncomingMessage, principal: Principal | undefined): void {
    if (!hasCode(error, 'forbidden') || !error.details?.capability) return;
    const details = { needs: String(error.details.capability), request: describe(incoming) };
    this.#record('security.access_denied', this.#parts.visitorOf(incoming), details, principal);
  }

  /** The request's Origin, if it is another site that may read the reply. */
  sharedWith({ headers: { origin } }: IncomingMessage): string | undefined {
    return origin !== undefined && this.#parts.site.allows(origin) ? origin : undefined;
  }

  #identify(incoming: IncomingMessage, visitor: Visitor, { discovery, makesNoAccount }: Leeway): Caller {
    const { authenticate, site, throttle } = this.#parts;
    const { authorization = '', origin, 'x-berth-user': username } = incoming.headers;
    const key = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    let cookie: string | undefined;
    // A rebinding page has no key, so a call with one may use any name, such as a container's service name.
    if (key === undefined) {
      this.#checkHost(visitor);
      const foreign = origin !== undefined && !site.isOwn(origin, visitor);
      if (!foreign) cookie = this.#parts.cookie.read(incoming, site.isSecure(visitor));
    }
    this.#checkOrigin(incoming, visitor, key ? 'key' : cookie ? 'cookie' : 'nothing');
    try {
      return authenticate({
        key,
        cookie,
        username: username?.toString(),
        appUser: appIdentityOf(incoming.headers),
        groupChat: groupChatOf(incoming.headers),
        forChatApps: isForChatApps(incoming),
        discovery,
        makesNoAccount,
      });
    } catch (error) {
      if (hasCode(error, 'unauthenticated')) {
        this.#slowDown(throttle.stranger(visitor.network), visitor);
        if (key) this.#record('security.key_refused', visitor, { reason: error.message });
      }
      throw error;
    }
  }

  #checkHost(visitor: Visitor): void {
    if (this.#parts.site.knowsHost(visitor)) return;
    const host = visitor.host.slice(0, 100);
    this.#record('security.host_refused', visitor, { host });
    throw new BerthError(
      'forbidden',
      `Without a key, Berth does not answer to the name ${JSON.stringify(host)}. Use its IP address, or put the name in public_url or allowed_hosts.`,
    );
  }

  #checkOrigin(incoming: IncomingMessage, visitor: Visitor, proof: 'key' | 'cookie' | 'nothing'): void {
    const { site } = this.#parts;
    const { origin, upgrade } = incoming.headers;
    const onlyReads =
      ['GET', 'HEAD', 'OPTIONS'].includes(incoming.method ?? '') && upgrade?.toLowerCase() !== 'websocket';
    const passes =
      origin === undefined
        ? proof !== 'cookie' || onlyReads
        : site.isOwn(origin, visitor) || (site.allows(origin) && (proof === 'key' || onlyReads));
    if (passes) return;
    this.#record('security.origin_refused', visitor, { origin, request: describe(incoming) });
    throw new BerthError(
      'forbidden',
      origin === undefined
        ? "A change that is made with a cookie needs Berth's own Origin header. From a script, send a key."
        : `Pages of ${JSON.stringify(origin.slice(0, 100))} may not do this. If that is Berth's own address, set public_url to it. Another site needs a key, and a place in allowed_origins.`,
    );
  }

  #slowDown(seconds: number, visitor: Visitor, principal?: Principal): void {
    if (seconds === 0) return;
    this.#record('security.rate_limited', visitor, {}, principal);
    throw tooMany('requests', seconds);
  }

  #record(
    event: SecurityEvent,
    { address, network }: Visitor,
    details: Details,
    principal?: Principal,
  ): void {
    // An app's user who has no account yet is nobody to the log.
    const caller = principal?.user?.id === '' ? { ...principal, user: undefined } : principal;
    const source = caller?.credential?.id ?? network;
    this.#parts.audit.recordRefusal(event, source, doneBy(caller, undefined, { ...details, address }));
  }
}

/** Without the query, which names people's files. */
function describe({ method, url = '' }: IncomingMessage): string {
  return `${method} ${url.split('?')[0]}`;
}

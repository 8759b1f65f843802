import type { IncomingMessage, ServerResponse } from 'node:http';
import { parse, serialize } from 'hono/utils/cookie';
import { LIMITS } from '../core/limits.ts';
import { DAY_MS } from '../core/time.ts';

/** Behind TLS it has the `__Host-` prefix, so that neither a sibling domain nor plain HTTP can plant one. */
export class SignInCookie {
  readonly #plain: string;
  readonly #secure: string;

  /** Named for the installation, since two on one host share their cookies. */
  constructor(installation: string) {
    this.#plain = `berth-${installation}`;
    this.#secure = `__Host-${this.#plain}`;
  }

  read({ headers }: IncomingMessage, knownSecure: boolean): string | undefined {
    const { cookie = '' } = headers;
    const cookies = parse(cookie);
    // A script on another port of this host, such as a preview's, can plant a second one under a longer path.
    const doubtful = knownSecure || cookie.split(this.#plain).length > 2;
    return cookies[this.#secure] || (doubtful ? undefined : cookies[this.#plain]) || undefined;
  }

  /** With no token, it removes the cookie. The request's Origin has been found to be Berth's own. */
  write(outgoing: ServerResponse, knownSecure: boolean, token = ''): void {
    const secure = knownSecure || Boolean(outgoing.req.headers.origin?.startsWith('https:'));
    const maxAge = token ? (LIMITS.signInDays * DAY_MS) / 1000 : 0;
    const options = { path: '/', httpOnly: true, sameSite: 'Strict', secure, maxAge } as const;
    outgoing.setHeader('set-cookie', serialize(secure ? this.#secure : this.#plain, token, options));
  }
}

import { timingSafeEqual } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import type { ServerResponse } from 'node:http';
import { hashOf, newToken } from '../../accounts/tokens.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Admission } from '../gate.ts';
import type { OpenRequests } from '../open-requests.ts';

export interface PassParts {
  /** Of the request that asked for the link. The pass ends with its key or its sign-in. */
  admission: Admission;
  open: OpenRequests;
  /** Where the link leads. */
  path: string;
}

/** One browser's right to one preview: first a token for a moment, then a cookie in its place. */
export class Pass {
  readonly token = newToken();
  readonly path: string;
  readonly #cookie = newToken();
  readonly #ending = new AbortController();
  readonly #admission: Admission;
  #redeemed = false;
  #timer: NodeJS.Timeout | undefined;

  constructor({ admission, open, path }: PassParts) {
    this.path = path;
    this.#admission = admission;
    // Each request under way listens.
    setMaxListeners(0, this.ended);
    this.#endIn(LIMITS.previewLinkSeconds);
    void open
      .during(this.#ending, admission, () => once(this.ended, 'abort'))
      .then(() => clearTimeout(this.#timer));
  }

  get ended(): AbortSignal {
    return this.#ending.signal;
  }

  awaits(token: string): boolean {
    return !this.#redeemed && same(token, this.token);
  }

  /** Gives the cookie's value. */
  redeem(): string {
    this.#redeemed = true;
    this.#endIn(LIMITS.previewHours * 3600);
    return this.#cookie;
  }

  admits(cookie: string): boolean {
    return this.#redeemed && same(cookie, this.#cookie);
  }

  /** The signal aborts when the browser hangs up, or the pass ends. */
  async during(outgoing: ServerResponse, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.#admission.check();
    const request = new AbortController();
    const abort = (): void => request.abort();
    this.ended.addEventListener('abort', abort);
    outgoing.once('close', () => outgoing.writableFinished || abort());
    try {
      await work(request.signal);
    } catch (error) {
      throw this.ended.aborted ? this.ended.reason : error;
    } finally {
      this.ended.removeEventListener('abort', abort);
    }
  }

  end(): void {
    this.#ending.abort(new BerthError('unauthenticated', 'This preview was closed. Ask for a new link.'));
  }

  #endIn(seconds: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.end(), seconds * 1000).unref();
  }
}

function same(given: string, secret: string): boolean {
  return timingSafeEqual(hashOf(given), hashOf(secret));
}

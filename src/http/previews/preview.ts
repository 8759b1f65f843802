import type { IncomingMessage, ServerResponse } from 'node:http';
import { parse, serialize } from 'hono/utils/cookie';
import { BerthError } from '../../core/errors.ts';
import { newId } from '../../core/ids.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Computer } from '../../runtime/computer.ts';
import { forward } from './forward.ts';
import { Pass, type PassParts } from './pass.ts';

export const ID_LENGTH = 20;
const ENTRANCE = '/.berth/enter?token=';

/** One port of one computer, on an origin of its own. It lasts for as long as one of its passes does. */
export class Preview {
  readonly id = newId(ID_LENGTH);
  readonly computer: Computer;
  readonly port: number;
  readonly #passes = new Set<Pass>();
  readonly #closing = new AbortController();
  readonly #secure: boolean;
  readonly #cookie: string;

  constructor(computer: Computer, port: number, secure: boolean) {
    this.computer = computer;
    this.port = port;
    this.#secure = secure;
    // Named for the preview, since those on the ports of one address share their cookies.
    this.#cookie = `${secure ? '__Host-' : ''}berth-preview-${this.id}`;
  }

  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  /** Gives the path of a link that lets one browser in. */
  invite(parts: PassParts): string {
    if (this.#passes.size >= LIMITS.passesPerPreview) [...this.#passes][0]?.end();
    const pass = new Pass(parts);
    this.#passes.add(pass);
    pass.ended.addEventListener('abort', () => {
      this.#passes.delete(pass);
      if (this.#passes.size === 0) this.#closing.abort();
    });
    return ENTRANCE + pass.token;
  }

  close(): void {
    for (const pass of this.#passes) pass.end();
    this.#closing.abort();
  }

  async serve(incoming: IncomingMessage, outgoing: ServerResponse, origin: string): Promise<void> {
    const { url: path = '', headers } = incoming;
    const cookie = parse(headers.cookie ?? '')[this.#cookie] ?? '';
    const pass = [...this.#passes].find((each) => each.admits(cookie));
    if (path.startsWith(ENTRANCE)) return this.#enter(path.slice(ENTRANCE.length), pass, outgoing);
    if (!pass) throw stranger();
    // The other ports and names of this host are same-site, so their pages' requests bring the cookie too.
    if (
      headers.origin !== undefined &&
      headers.origin !== origin &&
      headers['sec-fetch-site'] !== 'same-origin'
    )
      throw new BerthError('forbidden', 'Only its own pages may call a preview.');
    if (headers['service-worker'])
      throw new BerthError(
        'forbidden',
        "A preview has no service worker: its address may be another's tomorrow.",
      );
    if (!path.startsWith('/'))
      throw new BerthError('invalid_input', 'A preview is no proxy. Ask for a path.');

    outgoing.setHeader('cross-origin-resource-policy', 'same-origin').setHeader('cache-control', 'no-store');
    const { computer, port } = this;
    await pass.during(outgoing, (signal) =>
      forward({ incoming, outgoing, signal }, { computer, port, path, prefix: '' }),
    );
  }

  /** A browser that is in already may follow its spent link again. */
  #enter(token: string, held: Pass | undefined, outgoing: ServerResponse): void {
    const fresh = [...this.#passes].find((each) => each.awaits(token));
    const pass = fresh ?? held;
    if (!pass) throw stranger();
    if (fresh) {
      const maxAge = LIMITS.previewHours * 3600;
      // Not Strict, or the redirect from a link on another site would arrive without it.
      const options = { path: '/', httpOnly: true, sameSite: 'Lax', secure: this.#secure, maxAge } as const;
      outgoing.setHeader('set-cookie', serialize(this.#cookie, fresh.redeem(), options));
    }
    outgoing.writeHead(303, {
      location: pass.path,
      'cache-control': 'no-store',
      'referrer-policy': 'no-referrer',
    });
    outgoing.end();
  }
}

export function stranger(): BerthError {
  return new BerthError(
    'unauthenticated',
    'This preview is private, and a link to it works once. Its owner gets a new link with `berth preview <port>`.',
  );
}

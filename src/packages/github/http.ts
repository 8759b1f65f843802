import { BerthError } from '../../core/errors.ts';
import { VERSION } from '../../core/package.ts';
import { formatSize } from '../../core/sizes.ts';

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 5;

/** GET requests to GitHub's REST API. */
export class GithubHttp {
  readonly #base: URL;
  readonly #token: string | undefined;
  #retryAt = 0;

  constructor(apiUrl: string, token: string | undefined) {
    this.#base = new URL(apiUrl.replace(/\/*$/, '/'));
    this.#token = token;
  }

  /** Gives a 200, a 304 or a 404, and throws for the rest. */
  async get(path: string, headers: Record<string, string>, signal: AbortSignal): Promise<Response> {
    // GitHub may ban a client that goes on asking while it is limited.
    if (Date.now() < this.#retryAt) throw this.#limited();
    let url = new URL(path, this.#base);
    for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
      const response = await this.#send(url, headers, signal);
      if ([200, 304, 404].includes(response.status)) return response;
      const location = response.headers.get('location');
      if (!location || !REDIRECTS.includes(response.status)) throw await this.#refusal(response);
      await response.body?.cancel();
      const next = URL.canParse(location, url.href) && new URL(location, url);
      if (!next || !['https:', url.protocol].includes(next.protocol)) {
        throw unavailable('GitHub redirected to an address that is not HTTPS.');
      }
      url = next;
    }
    throw unavailable('GitHub redirected too many times.');
  }

  async #send(url: URL, given: Record<string, string>, signal: AbortSignal): Promise<Response> {
    // No API version is named: GitHub answers 410 to one that it has retired, and gives the others its oldest.
    const headers = new Headers({ ...given, 'user-agent': `berth/${VERSION}` });
    // Downloads are redirected to other hosts, which must never see the token.
    if (this.#token && url.origin === this.#base.origin)
      headers.set('authorization', `Bearer ${this.#token}`);
    return fetch(url, { headers, signal, redirect: 'manual' }).catch((cause: unknown) => {
      throw unavailable(`${url.host} did not answer.`, cause);
    });
  }

  async #refusal(response: Response): Promise<BerthError> {
    const { status, headers } = response;
    const text = (await readBody(response, 64 * 1024).catch(() => '')).toString();
    const spent = headers.get('x-ratelimit-remaining') === '0';
    if (
      status === 429 ||
      (status === 403 && (spent || headers.has('retry-after') || /rate limit/i.test(text)))
    ) {
      const reset = spent ? Number(headers.get('x-ratelimit-reset')) - Date.now() / 1000 : 0;
      const seconds = [Number(headers.get('retry-after')), reset].find((wait) => wait > 0) ?? 60;
      // A limit lasts an hour at most, whatever this box's clock makes of the reset time.
      this.#retryAt = Date.now() + Math.min(seconds, 3600) * 1000;
      return this.#limited();
    }
    if (status !== 401 && status !== 403) return unavailable(`GitHub answered with status ${status}.`);
    const advice = this.#token ? 'Check that github_token is valid and may read it' : 'Set github_token';
    return new BerthError('source_unavailable', `GitHub refused the request (${status}). ${advice}.`);
  }

  #limited(): BerthError {
    const seconds = Math.ceil((this.#retryAt - Date.now()) / 1000);
    const at = new Date(this.#retryAt).toISOString();
    const advice = this.#token ? '' : ', or set github_token for a higher limit';
    return new BerthError(
      'rate_limited',
      `GitHub's rate limit is used up. Try again in ${Math.ceil(seconds / 60)} min (at ${at})${advice}.`,
      { details: { retry_at: at, retry_after: seconds } },
    );
  }
}

export async function* chunksOf(response: Response, mostBytes: number): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  try {
    for await (const chunk of response.body ?? []) {
      bytes += chunk.length;
      if (bytes > mostBytes) break;
      yield chunk;
    }
  } catch (cause) {
    throw unavailable("GitHub's answer broke off.", cause);
  }
  if (bytes > mostBytes) {
    throw new BerthError(
      'too_large',
      `GitHub sent more than the ${formatSize(mostBytes)} allowed. Name another tag.`,
    );
  }
}

export async function readBody(response: Response, mostBytes: number): Promise<Buffer> {
  const chunks = [];
  for await (const chunk of chunksOf(response, mostBytes)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

export function unavailable(what: string, cause?: unknown): BerthError {
  const message = `${what} Check this box's network and github_api_url, and try again.`;
  return new BerthError('source_unavailable', message, { cause });
}

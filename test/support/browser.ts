import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Berth } from './berth.ts';

export const PASSWORD = 'correct horse';

type Headers = Record<string, string | undefined>;

/** Keeps a cookie and sends an Origin, as a page of Berth's does. Unlike fetch, it can send any Host. */
export class Browser {
  readonly #berth: Berth;
  readonly #headers: Headers;
  cookie: string | undefined;

  constructor(berth: Berth, headers: Headers = {}) {
    this.#berth = berth;
    this.#headers = headers;
  }

  send(method: string, path: string, json?: object, more: Headers = {}) {
    const sent = json === undefined ? '' : JSON.stringify(json);
    const origin = method === 'GET' ? undefined : this.#berth.url;
    const all = {
      origin,
      cookie: this.cookie,
      'content-length': Buffer.byteLength(sent),
      ...this.#headers,
      ...more,
    };
    const headers = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
    return new Promise((resolve, reject) => {
      request(this.#berth.url + path, { method, headers }, async (response) => {
        this.cookie = response.headers['set-cookie']?.[0]?.split(';')[0] ?? this.cookie;
        const raw = await text(response);
        const body = response.headers['content-type'] === 'application/json' ? JSON.parse(raw) : raw;
        resolve({ status: response.statusCode, headers: response.headers, body });
      })
        .on('error', reject)
        .end(sent);
    });
  }

  async status(method: string, path: string, json?: object, more?: Headers): Promise<number> {
    return (await this.send(method, path, json, more)).status;
  }

  async signIn(username: string, password = PASSWORD): Promise<this> {
    const { status, body } = await this.send('POST', '/v1/sign-in', { username, password });
    if (status !== 200) throw new Error(body.error.message);
    return this;
  }

  /** The username, or nothing if it is not signed in. */
  async who(): Promise<string | undefined> {
    return (await this.send('GET', '/v1/me')).body.user?.username;
  }
}

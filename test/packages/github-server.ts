import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

export interface Publication {
  prerelease?: boolean;
  draft?: boolean;
  /** What the API gives as every asset's digest. The default is the true one. */
  digest?: string | null;
}

type Handler = (request: IncomingMessage, response: ServerResponse) => void;

export const sha256 = (bytes: Buffer | string) => createHash('sha256').update(bytes).digest('hex');

/** A stand-in for the releases API on loopback. As at GitHub, downloads are redirected to another origin. */
export class GithubServer {
  url = '';
  readonly requests: { to: 'api' | 'files'; path: string; token?: string; status: number }[] = [];
  /** Answers in place of the API or of the file host, while it is set. */
  instead: { api?: Handler; files?: Handler } = {};
  readonly renamed = new Map<string, string>();
  readonly repositories = new Map<string, { tag_name: string; prerelease: boolean; draft: boolean }[]>();
  readonly #files: Buffer[] = [];
  #filesUrl = '';
  #day = 0;

  async start() {
    this.url = `${await this.#listen('api', (request, response) => this.#answer(request, response))}/api/v3`;
    this.#filesUrl = await this.#listen('files', (request, response) => {
      response.end(this.#files[Number(request.url?.slice(1))]);
    });
    return this;
  }

  /** Each release is a day later than the last. */
  publish(name: string, tag: string, files: Record<string, Buffer | string>, options: Publication = {}) {
    const { prerelease = false, draft = false, digest } = options;
    const date = new Date(Date.UTC(2025, 0, ++this.#day)).toISOString().replace('.000', '');
    const assets = Object.entries(files).map(([file, content]) => ({
      id: this.#files.push(Buffer.from(content)) - 1,
      name: file,
      size: Buffer.byteLength(content),
      state: 'uploaded',
      digest: digest === undefined ? `sha256:${sha256(content)}` : digest,
    }));
    const release = {
      tag_name: tag,
      prerelease,
      draft,
      created_at: date,
      published_at: draft ? null : date,
      assets,
    };
    const others = this.repositories.get(name)?.filter((each) => each.tag_name !== tag) ?? [];
    this.repositories.set(name, [release, ...others]);
    return release;
  }

  #answer(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(request.url ?? '', this.url);
    const [, name = '', kind, last = ''] =
      /^\/api\/v3\/repos\/([^/]+\/[^/]+)\/releases(?:\/(latest|tags|assets)\/?(.*))?$/.exec(url.pathname) ??
      [];
    const moved = this.renamed.get(name);
    if (!request.headers['user-agent']) return response.writeHead(403).end();
    if (moved) return response.writeHead(301, { location: url.href.replace(name, moved) }).end();
    if (kind === 'assets' && request.headers.accept === 'application/octet-stream') {
      return response.writeHead(302, { location: `${this.#filesUrl}/${last}` }).end();
    }

    const all = this.repositories.get(name);
    const found = {
      list: all?.slice(0, Number(url.searchParams.get('per_page') ?? 30)),
      latest: all?.find((release) => !release.prerelease && !release.draft),
      tags: all?.find((release) => release.tag_name === decodeURIComponent(last) && !release.draft),
    }[kind ?? 'list'];
    if (!found) return response.writeHead(404).end('{"message":"Not Found"}');
    const etag = `W/"${sha256(JSON.stringify(found))}"`;
    if (request.headers['if-none-match'] === etag) return response.writeHead(304, { etag }).end();
    return response.writeHead(200, { etag, 'content-type': 'application/json' }).end(JSON.stringify(found));
  }

  async #listen(to: 'api' | 'files', handler: Handler) {
    const server = createServer((request, response) => {
      (this.instead[to] ?? handler)(request, response);
      const token = request.headers.authorization;
      this.requests.push({ to, path: request.url ?? '', token, status: response.statusCode });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => {
      server.close().closeAllConnections();
    });
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }
}

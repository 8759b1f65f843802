import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';

export const LOGIN = { RESTIC_REST_USERNAME: 'box', RESTIC_REST_PASSWORD: 'p@ss:w/rd%' };

/** A place for restic's REST back end, in memory and on loopback. */
export class RestServer {
  readonly files = new Map<string, Buffer>();
  readonly #server = createServer((request, response) => void this.#answer(request, response));

  get address(): string {
    return `rest:http://127.0.0.1:${this.#server.address().port}/`;
  }

  async start(): Promise<void> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const path = request.url.split('?')[0];
    const body = await buffer(request);
    if (request.headers.authorization !== `Basic ${btoa(Object.values(LOGIN).join(':'))}`)
      return response.writeHead(401).end();
    if (request.method === 'POST' && path !== '/') this.files.set(path, body);
    if (request.method === 'DELETE') this.files.delete(path);
    if (request.method === 'POST' || request.method === 'DELETE') return response.end();
    if (path.endsWith('/')) {
      const inside = [...this.files].filter(([name]) => name.startsWith(path));
      const listing = inside.map(([name, { length }]) => ({ name: name.slice(path.length), size: length }));
      return response
        .writeHead(200, { 'content-type': 'application/vnd.x.restic.rest.v2' })
        .end(JSON.stringify(listing));
    }
    const file = this.files.get(path);
    if (!file) return response.writeHead(404).end();
    const [range, first, last] = /(\d+)-(\d*)/.exec(request.headers.range ?? '') ?? [];
    const piece = range ? file.subarray(Number(first), last ? Number(last) + 1 : undefined) : file;
    return response.writeHead(range ? 206 : 200, { 'content-length': piece.length }).end(piece);
  }
}

import { posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { LIMITS } from '../../core/limits.ts';
import { paced } from '../../core/paced.ts';
import { faultAt } from '../../files/faults.ts';
import type { Files } from '../../files/files.ts';
import type { Entry } from '../../files/walk.ts';
import { zip, zipEntries } from '../../files/zip.ts';
import { childOf, normalise } from '../../namespace/paths.ts';
import { attachmentHeaders, sendFile } from '../download.ts';
import { type Route, type RouteRequest, route } from '../route.ts';
import { optional, path } from './arguments.ts';
import { BASE } from './base.ts';
import type { ChatOf } from './chat.ts';
import { withFormFile } from './form-file.ts';

/** A page may run its scripts and load its neighbours, in an origin that is neither Berth's nor the app's. */
const AS_PAGE = {
  'content-disposition': 'inline',
  'content-security-policy': 'sandbox allow-scripts',
  'cross-origin-resource-policy': 'cross-origin',
};

export function transferRoutes(chatOf: ChatOf): Route[] {
  async function send(
    request: Omit<RouteRequest<string, unknown, unknown>, 'params'>,
    given: string,
    headers?: Record<string, string>,
  ): Promise<undefined> {
    const chat = chatOf(request);
    const path = chat.resolve(given);
    await chat.like('read_file', async ({ files }) =>
      files.read(await files.locate(path), (file) =>
        sendFile(file, posix.basename(path), { ...request, signal: files.signal }, headers),
      ),
    );
  }

  return [
    route({
      method: 'GET',
      path: `${BASE}/files/view`,
      needs: 'namespace.read',
      query: z.object({ path }),
      handle: (request) => send(request, request.query.path),
    }),
    route({
      method: 'GET',
      path: `${BASE}/files/serve/:path{.+}`,
      needs: 'namespace.read',
      // With a cookie, another site could load the file as its own script.
      handle: (request) =>
        send(request, `/${Object.values(request.params)[0]}`, request.principal.signedIn ? {} : AS_PAGE),
    }),
    route({
      method: 'POST',
      path: `${BASE}/files/upload`,
      needs: 'namespace.write',
      query: z.object({ directory: optional(z.string(), 'Default: the working directory.') }),
      handle(request) {
        const chat = chatOf(request);
        const folder = chat.resolve(request.query.directory ?? '.');
        return chat.like('write_file', ({ files }) =>
          withFormFile(request.incoming, files.signal, async (name, bytes) => {
            const path = normalise(childOf(folder, name));
            return { path, size: (await files.write(path, bytes)).stat.size };
          }),
        );
      },
    }),
    route({
      method: 'POST',
      path: `${BASE}/files/archive`,
      needs: 'namespace.read',
      body: z.object({ paths: z.array(path).min(1).max(LIMITS.sidebarEntries) }),
      async handle(request) {
        const chat = chatOf(request);
        const paths = [...new Set(request.body.paths.map((each) => chat.resolve(each)))];
        await chat.like('read_file', async ({ files }) => {
          const archive = await zip(() => gather(files, paths), files.signal);
          const name = (paths.length === 1 && posix.basename(paths[0] ?? '')) || 'download';
          request.outgoing.writeHead(200, attachmentHeaders(`${name}.zip`));
          await pipeline(archive, request.outgoing, { signal: files.signal });
        });
        return undefined;
      },
    }),
  ];
}

/** Each path goes under its own name, or under all of its path if another has that name. */
async function* gather(files: Files, paths: string[]): AsyncGenerator<Entry> {
  const names = paths.map((each) => posix.basename(each) || 'computer');
  const clash = new Set(names).size < names.length;
  // All are named before any is settled, so that one approval covers them.
  for await (const each of paced(paths)) await files.locate(each);
  for await (const [index, each] of paced(paths.entries())) {
    const found = await files.find(each);
    const { type } = found.stat;
    if (type === 'other') throw faultAt(each, 'special');
    const top = (clash && each.slice(1)) || String(names[index]);
    yield { ...found, type, trail: [top] };
    if (type !== 'directory') continue;
    for await (const entry of zipEntries(files, found)) yield { ...entry, trail: [top, ...entry.trail] };
  }
}

import { posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { faultAt } from '../../files/faults.ts';
import type { Namespaces } from '../../files/namespaces.ts';
import { zip, zipEntries } from '../../files/zip.ts';
import { HOME, normalise, shown } from '../../namespace/paths.ts';
import { userOf } from '../../policy/capabilities.ts';
import { attachmentHeaders, etagOf, namesVersion, sendFile } from '../download.ts';
import { type Route, route } from '../route.ts';
import { receive, requireWholeFile } from '../upload.ts';

export interface Uploaded {
  path: string;
  size: number;
  etag: string;
}

const withPath = z.object({ path: z.string().min(1, 'must not be empty') });

export function fileRoutes(namespaces: Namespaces): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/files/content',
      needs: 'namespace.read',
      query: withPath,
      handle: ({ principal, query, incoming, outgoing, signal }) =>
        namespaces.use(userOf(principal).id, signal, async ({ files }) => {
          const name = posix.basename(normalise(query.path));
          await files.read(await files.locate(query.path), (file) =>
            sendFile(file, name, { incoming, outgoing, signal: files.signal }),
          );
          return undefined;
        }),
    }),
    route({
      method: 'PUT',
      path: '/v1/files/content',
      needs: 'namespace.write',
      query: withPath,
      handle: ({ principal, query, incoming, outgoing, signal }) =>
        namespaces.use(userOf(principal).id, signal, async ({ files }): Promise<Uploaded> => {
          requireWholeFile(incoming);
          const { 'if-match': ifMatch, 'if-none-match': ifNoneMatch } = incoming.headers;
          const file = await files.locateFile(query.path);
          const { size, version } = await files.change([file], () => {
            if (file.stat?.type === 'directory') throw faultAt(file.path, 'EISDIR');
            const names = (header: string): boolean =>
              Boolean(file.stat && namesVersion(header, file.stat.version));
            if (
              (ifMatch !== undefined && !names(ifMatch)) ||
              (ifNoneMatch !== undefined && names(ifNoneMatch))
            ) {
              throw faultAt(file.path, 'stale');
            }
            // Checked again at the end, since the shell may write while the upload runs.
            const expect = (ifMatch ?? ifNoneMatch) === undefined ? undefined : (file.stat?.version ?? null);
            return file.backend.write(file.segments, receive(incoming, files.signal), { expect });
          });
          outgoing.setHeader('etag', etagOf(version));
          return { path: shown(file.path), size, etag: etagOf(version) };
        }),
    }),
    route({
      method: 'POST',
      path: '/v1/files/folder',
      needs: 'namespace.write',
      body: withPath.strict(),
      handle: ({ principal, body, signal }) =>
        namespaces.use(userOf(principal).id, signal, async ({ files }) => ({
          path: shown((await files.makeFolder(body.path)).path),
        })),
    }),
    route({
      method: 'GET',
      path: '/v1/files/zip',
      needs: 'namespace.read',
      query: withPath,
      handle: ({ principal, query, outgoing, signal }) =>
        namespaces.use(userOf(principal).id, signal, async ({ files }) => {
          const folder = await files.find(query.path);
          const entries = await zipEntries(files, folder);
          const name = folder.path === HOME ? 'home' : posix.basename(folder.path) || 'computer';
          outgoing.writeHead(200, attachmentHeaders(`${name}.zip`));
          await pipeline(zip(entries, files.signal), outgoing, { signal: files.signal });
          return undefined;
        }),
    }),
  ];
}

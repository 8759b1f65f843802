import { posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { faultAt } from '../../files/faults.ts';
import { zip, zipEntries } from '../../files/zip.ts';
import { HOME, normalise, shown } from '../../namespace/paths.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { attachmentHeaders, etagOf, namesVersion, sendFile } from '../download.ts';
import { FRAME_HEADERS, framed } from '../frame.ts';
import { namespaceRoute } from '../like-tool.ts';
import type { Route } from '../route.ts';
import { announcedSize, receive, requireWholeFile } from '../upload.ts';

export interface Uploaded {
  path: string;
  size: number;
  etag: string;
}

const withPath = z.object({ path: z.string().min(1, 'must not be empty') });

export function fileRoutes(tools: Pipeline): Route[] {
  return [
    namespaceRoute(tools, {
      method: 'GET',
      path: '/v1/files/content',
      needs: 'namespace.read',
      query: withPath,
      like: 'read_file',
      handle: async ({ query, incoming, outgoing }, { files }) => {
        const name = posix.basename(normalise(query.path));
        await files.read(await files.locate(query.path), (file) =>
          sendFile(file, name, { incoming, outgoing, signal: files.signal }),
        );
        return undefined;
      },
    }),
    namespaceRoute(tools, {
      method: 'GET',
      path: '/v1/files/frame',
      needs: 'namespace.read',
      query: withPath,
      like: 'read_file',
      handle: async ({ query, outgoing }, { files }) => {
        const page = await files.read(await files.locate(query.path), (file) => framed(file, query.path));
        outgoing.writeHead(200, FRAME_HEADERS).end(page);
        return undefined;
      },
    }),
    namespaceRoute(tools, {
      method: 'PUT',
      path: '/v1/files/content',
      needs: 'namespace.write',
      query: withPath,
      like: 'write_file',
      handle: async ({ query, incoming, outgoing }, { files }): Promise<Uploaded> => {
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
          return file.backend.write(file.segments, receive(incoming, files.signal), {
            expect,
            size: announcedSize(incoming),
          });
        });
        outgoing.setHeader('etag', etagOf(version));
        return { path: shown(file.path), size, etag: etagOf(version) };
      },
    }),
    namespaceRoute(tools, {
      method: 'POST',
      path: '/v1/files/folder',
      needs: 'namespace.write',
      body: withPath.strict(),
      like: 'write_file',
      handle: async ({ body }, { files }) => ({
        path: shown((await files.makeFolder(body.path)).path),
      }),
    }),
    namespaceRoute(tools, {
      method: 'GET',
      path: '/v1/files/zip',
      needs: 'namespace.read',
      query: withPath,
      like: 'read_file',
      handle: async ({ query, outgoing }, { files }) => {
        const folder = await files.find(query.path);
        const archive = await zip(() => zipEntries(files, folder), files.signal);
        const name = folder.path === HOME ? 'home' : posix.basename(folder.path) || 'computer';
        outgoing.writeHead(200, attachmentHeaders(`${name}.zip`));
        await pipeline(archive, outgoing, { signal: files.signal });
        return undefined;
      },
    }),
  ];
}

import { z } from 'zod';
import { at, faultAt } from '../../files/faults.ts';
import type { Files } from '../../files/files.ts';
import { move } from '../../files/move.ts';
import { HOME } from '../../namespace/paths.ts';
import { route as target } from '../../namespace/router.ts';
import { type Route, route } from '../route.ts';
import { path } from './arguments.ts';
import { BASE } from './base.ts';
import type { ChatOf } from './chat.ts';

const withPath = z.object({ path });

/** What a person does in Open WebUI's file browser. None of it is offered to the model. */
export function sidebarRoutes(chatOf: ChatOf): Route[] {
  return [
    route({
      method: 'GET',
      path: `${BASE}/files/cwd`,
      needs: 'identified',
      discovery: true,
      makesNoAccount: true,
      handle: (request) => ({ cwd: request.principal.user ? chatOf(request).cwd : HOME, home: HOME }),
    }),
    route({
      method: 'POST',
      path: `${BASE}/files/cwd`,
      needs: 'namespace.read',
      body: withPath,
      async handle(request) {
        const chat = chatOf(request);
        const cwd = chat.resolve(request.body.path);
        await chat.like('list_files', ({ files }) => requireFolder(files, cwd));
        chat.cwd = cwd;
        return { cwd };
      },
    }),
    route({
      method: 'POST',
      path: `${BASE}/files/mkdir`,
      needs: 'namespace.write',
      body: withPath,
      async handle(request) {
        const chat = chatOf(request);
        const path = chat.resolve(request.body.path);
        await chat.like('write_file', ({ files }) => files.makeFolder(path));
        return { path };
      },
    }),
    route({
      method: 'DELETE',
      path: `${BASE}/files/delete`,
      needs: 'namespace.write',
      query: withPath,
      handle(request) {
        const chat = chatOf(request);
        const path = chat.resolve(request.query.path);
        return chat.like('delete_file', async ({ files, deletions }) => {
          const { stat } = await files.locate(path, { follow: false });
          await deletions.delete(path, true);
          return { path, type: stat?.type === 'directory' ? 'directory' : 'file' };
        });
      },
    }),
    route({
      method: 'POST',
      path: `${BASE}/files/move`,
      needs: 'namespace.write',
      body: z.object({ source: path, destination: path }),
      handle(request) {
        const chat = chatOf(request);
        const source = chat.resolve(request.body.source);
        const destination = chat.resolve(request.body.destination);
        return chat.like('move_file', async ({ files }) => {
          // A rename to a folder's name must not tuck the file away inside it.
          if ((await files.locate(destination, { follow: false })).stat) throw faultAt(destination, 'EEXIST');
          await move(files, source, destination);
          return { source, destination };
        });
      },
    }),
  ];
}

/** A place that only the container could confirm is taken on trust, since asking would wake it. */
async function requireFolder(files: Files, path: string): Promise<void> {
  const { area, segments } = target(files.view(), path);
  files.permit(path, 'read');
  if (area.kind === 'container') return;
  const type = (await at(path, () => files.reach(area).probe(segments)))?.stat.type;
  if (type !== 'directory' && type !== 'symlink') throw faultAt(path, type ? 'ENOTDIR' : 'ENOENT');
}

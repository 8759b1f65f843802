import { z } from 'zod';
import { LIMITS } from '../../core/limits.ts';
import { storeUpload } from '../../files/uploads.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { namespaceRoute } from '../like-tool.ts';
import type { Route } from '../route.ts';
import { announcedSize, receive, requireWholeFile } from '../upload.ts';

export function uploadRoutes(tools: Pipeline): Route[] {
  return [
    namespaceRoute(tools, {
      method: 'POST',
      path: '/v1/uploads',
      needs: 'namespace.write',
      query: z.strictObject({
        name: z.string().max(LIMITS.attachmentNameCharacters).describe('What the file is called now.'),
      }),
      status: 201,
      like: 'write_file',
      handle: ({ query, incoming }, { files }) => {
        requireWholeFile(incoming);
        return storeUpload(files, query.name, receive(incoming, files.signal), announcedSize(incoming));
      },
    }),
  ];
}

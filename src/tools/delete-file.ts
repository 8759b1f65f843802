import { z } from 'zod';
import { LIMITS } from '../core/limits.ts';
import { quoted, shown } from '../namespace/paths.ts';
import { pathArgument } from './arguments.ts';
import { defineTool } from './tool.ts';

export const deleteFile = defineTool({
  name: 'delete_file',
  description:
    `Delete a file or a folder. From the home, shared folders and projects it goes to a trash for ${LIMITS.trashDays} ` +
    'days, so prefer this to rm.',
  needs: 'namespace.write',
  usesPaths: true,
  input: z.strictObject({
    path: pathArgument,
    recursive: z.boolean().optional().describe('Needed for a folder that is not empty.'),
  }),

  async run({ path, recursive = false }, { deletions }) {
    const { deleted, trashId } = await deletions.delete(path, recursive);
    const kept = deleted.area.kind === 'memory' ? ' Its history can bring it back.' : '';
    const wayBack = trashId ? ` It can be restored from the trash for ${LIMITS.trashDays} days.` : kept;
    return {
      text: `Deleted ${quoted(deleted.path)}.${wayBack}`,
      data: { path: shown(deleted.path), trash_id: trashId },
    };
  },
});

import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { whyOffline } from '../policy/offline.ts';
import { fetchRepository } from '../skills/repository.ts';
import { defineTool } from './tool.ts';

export const fetchRepo = defineTool({
  name: 'fetch_repo',
  description:
    'Download a git repository, or one folder of it, without its history, and record the commit. Use it to get a ' +
    'skill: read what came, then call skill_register. To work on a repository, run git clone instead.',
  needs: 'command.run',
  usesPaths: true,
  paths: { to: null },
  effect: 'adds',
  input: z.strictObject({
    url: z.string().min(1).max(2000).describe("A clone address, owner/repo on GitHub, or a folder's page."),
    ref: z.string().optional().describe('A branch, a tag or a commit. Default: the main branch.'),
    path: z
      .string()
      .max(1024)
      .optional()
      .describe('The folder in the repository to take. Default: all of it.'),
    to: z.string().optional().describe('A new folder. Default: repos/{name} in the home.'),
  }),

  async run(input, context) {
    const offline = whyOffline(context.group);
    if (offline) throw new BerthError('forbidden', offline);
    const fetched = await fetchRepository(context, input);
    return { text: `Fetched commit ${fetched.commit} to ${JSON.stringify(fetched.to)}.`, data: fetched };
  },
});

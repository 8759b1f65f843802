import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { respelled } from '../namespace/paths.ts';
import { parseProjectRef } from '../namespace/project-ref.ts';
import { authorize } from '../policy/capabilities.ts';
import type { Pending } from '../sharing/access-changes.ts';
import { descriptionSchema, projectNameSchema } from '../sharing/names.ts';
import type { Project } from '../sharing/projects.ts';
import { ACCESS } from '../sharing/spaces.ts';
import { defineTool, type ToolResult } from './tool.ts';

export interface ProjectData {
  projects?: Project[];
  project?: Project;
  pending?: Pending[];
}

export const project = defineTool({
  name: 'project',
  description:
    'Projects are folders under projects/{owner}/{slug} that their members share. list: show yours. ' +
    'create: make one. share: give a person read or write access. Share only when the user asks you to.',
  needs: 'namespace.read',
  effect: 'adds',
  input: z.strictObject({
    action: z.enum(['list', 'create', 'share']),
    name: projectNameSchema.optional().describe('For create: any title, such as "Garden 2027".'),
    description: descriptionSchema.optional().describe('For create.'),
    project: z.string().optional().describe('For share: its path, or the slug of one of your own.'),
    user: z.string().optional().describe('For share: a username.'),
    access: z.enum(ACCESS).optional().describe('For share. Default: read, or what a member has already.'),
  }),

  async run(input, { user, principal, projects }): Promise<ToolResult<ProjectData>> {
    if (input.action === 'list') {
      const all = projects.list(user);
      return { text: all.map(line).join('\n') || 'You have no projects.', data: { projects: all } };
    }
    authorize(principal, 'namespace.write');

    if (input.action === 'create') {
      const { pending, ...made } = await projects.create(user, required(input, 'name'), input.description);
      return { text: `Created ${line(made)}${told(pending)}`, data: { project: made, pending } };
    }
    const ref = parseProjectRef(required(input, 'project'), user.username);
    const username = required(input, 'user').toLowerCase();
    // Making a writer read-only ends their processes, which must never happen by leaving an argument out.
    const present = projects.get(user, ref).members.find((member) => member.user === username)?.access;
    const { pending } = await projects.setMember(user, ref, username, input.access ?? present ?? 'read');
    const shared = projects.get(user, ref);
    return { text: `Shared ${line(shared)}${told(pending)}`, data: { project: shared, pending } };
  },
});

function required<Key extends string>(
  input: { [Field in Key]?: string } & { action: string },
  key: Key,
): string {
  const value: string | undefined = input[key];
  if (value === undefined) throw new BerthError('invalid_input', `${key}: required for ${input.action}`);
  return value;
}

function line({ path, name, members }: Project): string {
  return `${respelled(path)} ${JSON.stringify(name)}: ${members.map(({ user, access }) => `${user} (${access})`).join(', ')}`;
}

function told(pending: Pending[]): string {
  return pending
    .map(({ user, reason }) => `\n[Pending for ${user}: ${reason}. The file tools work already.]`)
    .join('');
}

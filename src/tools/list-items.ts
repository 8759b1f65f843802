import { z } from 'zod';
import type { ConnectorStatus } from '../connectors/status.ts';
import { LIMITS } from '../core/limits.ts';
import { oneLine } from '../core/one-line.ts';
import { respelled } from '../namespace/paths.ts';
import type { UsableSecret } from '../secrets/runner.ts';
import type { Folder } from '../sharing/folders.ts';
import type { Project } from '../sharing/projects.ts';
import type { Skill } from '../skills/skill.ts';
import { catalogOf, projectArgument, skillLine } from './skill-lookup.ts';
import { type AgentSummary, defineTool, type ToolResult } from './tool.ts';

export interface Items {
  items: (Skill | AgentSummary | Folder | Project | UsableSecret | ConnectorStatus)[];
  truncated: boolean;
  /** The offset of the next page. */
  next?: number;
}

export const listItems = defineTool({
  name: 'list_items',
  description:
    'List your skills (broken and shadowed ones too), the agents, your shared folders, your projects, the secrets for run_with_secret, or the connectors.',
  needs: 'namespace.read',
  input: z.strictObject({
    type: z.enum(['skills', 'agents', 'folders', 'projects', 'secrets', 'connectors']),
    offset: z.int().min(0).default(0).describe('How many to skip, for a later page.'),
    project: projectArgument,
  }),

  async run({ type, offset, project }, context): Promise<ToolResult<Items>> {
    const { user, agents, folders, projects } = context;
    const shareLine = ({ path, access }: Folder | Project): string =>
      `${JSON.stringify(respelled(path))} (${access})`;
    switch (type) {
      case 'skills':
        return page((await catalogOf(context, project)).list(), offset, skillLine);
      case 'agents':
        return page(agents(), offset, ({ id, kind, description, problem }) =>
          problem ? `${id} [broken] ${problem}` : `${id} (${kind}): ${description}`,
        );
      case 'folders':
        // Without scopes, or an admin's agent would be shown the host's paths.
        return page(folders.list({ user, scopes: [], acting: false }), offset, shareLine);
      case 'projects':
        return page(projects.list(user), offset, shareLine);
      case 'secrets':
        return page(
          context.secrets.usableBy(user.id, context.origin.agent, context.origin.callers),
          offset,
          ({ name, binaries, hosts }) => `${name}: for ${binaries.join(', ')} at ${hosts.join(', ')}`,
        );
      case 'connectors':
        return page(context.connectors.list({ user, scopes: [], acting: false }), offset, connectorLine);
    }
  },
});

function connectorLine({ name, description, on, tools, problem }: ConnectorStatus): string {
  const standing = problem ?? (on ? `on, with ${tools.length} tools` : 'off');
  return `${name} [${standing}] ${oneLine(description)}`.trimEnd();
}

function page<Item extends Items['items'][number]>(
  all: Item[],
  offset: number,
  line: (item: Item) => string,
): ToolResult<Items> {
  const lines: string[] = [];
  let size = 0;
  for (const text of all.slice(offset, offset + LIMITS.listedItems).map(line)) {
    size += text.length;
    if (size > LIMITS.pageBytes && lines.length > 0) break;
    lines.push(text);
  }
  const next = offset + lines.length;
  const items = all.slice(offset, next);
  if (next >= all.length)
    return { text: lines.join('\n') || 'There are none.', data: { items, truncated: false } };
  const text = `${lines.join('\n')}\n[${all.length - next} more. Ask again with offset ${next}.]`;
  return { text, data: { items, truncated: true, next } };
}

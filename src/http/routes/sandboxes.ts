import type { Workspace } from '../../namespace/workspace.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { Sandbox, SandboxScope } from '../../runtime/sandbox-records.ts';
import { expiryOf, type Sandboxes } from '../../runtime/sandboxes.ts';
import { type Route, route } from '../route.ts';

export interface ListedSandbox {
  id: string;
  scope: SandboxScope;
  agent: string | null;
  conversation: string | null;
  workspace: Workspace;
  /** Unless it is used again. */
  expires_at: string;
}

export function sandboxRoutes(sandboxes: Sandboxes): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/sandboxes',
      needs: 'namespace.read',
      handle: ({ principal }) => ({ sandboxes: sandboxes.list(userOf(principal).id).map(listed) }),
    }),
    route({
      method: 'DELETE',
      path: '/v1/sandboxes/:id',
      needs: 'command.run',
      async handle({ principal, params }) {
        const { id, username } = userOf(principal);
        const reason = await sandboxes.remove(id, params.id);
        return { pending: reason ? [{ user: username, reason }] : [] };
      },
    }),
  ];
}

function listed(sandbox: Sandbox): ListedSandbox {
  const { id, agent, conversation, workspace } = sandbox;
  const scope = conversation !== null ? 'conversation' : agent !== null ? 'agent' : 'shared';
  return { id, scope, agent, conversation, workspace, expires_at: new Date(expiryOf(sandbox)).toISOString() };
}

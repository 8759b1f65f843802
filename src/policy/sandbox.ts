import { BerthError } from '../core/errors.ts';
import { WORKSPACES, type Workspace } from '../namespace/workspace.ts';
import { SANDBOX_SCOPES, type SandboxKey, type SandboxScope } from '../runtime/sandbox-records.ts';

export interface SandboxChoice {
  scope: SandboxScope;
  workspace: Workspace;
}

/** What an agent or a call asks for. False is an explicit "no sandbox". */
export type SandboxWish = Partial<SandboxChoice> | false;

const TIGHTEST: SandboxChoice = { scope: 'conversation', workspace: 'none' };

/** Reads `on`, `off`, or settings such as `scope=agent, workspace=ro`. `source` names the place in an error. */
export function parseSandbox(text: string, source: string): SandboxWish {
  const clean = text.trim().toLowerCase();
  if (['on', 'true', 'yes'].includes(clean)) return {};
  if (['off', 'false', 'no'].includes(clean)) return false;
  const wish: Partial<SandboxChoice> = {};
  for (const setting of clean
    .replace(/\s+/g, ' ')
    .replace(/ ?[=:] ?/g, '=')
    .split(/[ ,;]+/)) {
    const scope = SANDBOX_SCOPES.find((each) => setting === `scope=${each}`);
    const workspace = WORKSPACES.find((each) => setting === `workspace=${each}`);
    if (scope && !wish.scope) wish.scope = scope;
    else if (workspace && !wish.workspace) wish.workspace = workspace;
    else {
      throw new BerthError(
        'invalid_input',
        `${source}: expected on, off, or a scope (${SANDBOX_SCOPES.join(', ')}) and a workspace ` +
          `(${WORKSPACES.join(', ')}), as in "scope=agent, workspace=ro".`,
      );
    }
  }
  return wish;
}

/** A call may tighten what its agent sets, and never loosen it. Undefined means the user's own computer. */
export function chooseSandbox(agent: SandboxWish | undefined, call?: SandboxWish): SandboxChoice | undefined {
  if (!agent) return call ? { ...TIGHTEST, ...call } : undefined;
  const most = { ...TIGHTEST, ...agent };
  const chosen = { ...most, ...call };
  if (
    call === false ||
    SANDBOX_SCOPES.indexOf(chosen.scope) > SANDBOX_SCOPES.indexOf(most.scope) ||
    WORKSPACES.indexOf(chosen.workspace) > WORKSPACES.indexOf(most.workspace)
  ) {
    throw new BerthError(
      'forbidden',
      `This agent runs in a sandbox with scope=${most.scope}, workspace=${most.workspace}. A call can ask for less, not for more.`,
    );
  }
  return chosen;
}

/** For an agent that a sandboxed caller delegates to: one of its own, with no more than either has. */
export function inheritSandbox(caller: SandboxChoice, own: SandboxChoice | undefined): SandboxChoice {
  const workspace = WORKSPACES.find((each) => each === caller.workspace || each === own?.workspace);
  return { ...TIGHTEST, ...(workspace && { workspace }) };
}

export function sandboxKey(
  userId: string,
  { agent, conversation }: { agent: string; conversation?: string },
  { scope, workspace }: SandboxChoice,
): SandboxKey {
  if (scope !== 'conversation')
    return { userId, workspace, agent: scope === 'agent' ? agent : null, conversation: null };
  if (conversation) return { userId, workspace, agent, conversation };
  throw new BerthError(
    'invalid_input',
    'This sandbox belongs to one conversation. Name it in X-Berth-Conversation, or choose the scope agent or shared.',
  );
}

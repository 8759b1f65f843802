import { BerthError } from '../core/errors.ts';
import { lineOf, listOf } from '../core/front-matter.ts';
import { LIMITS } from '../core/limits.ts';
import { ROLES } from '../core/roles.ts';
import { suggest } from '../core/validate.ts';
import { HOME, isWithin, normalise } from '../namespace/paths.ts';
import { MEMORY_ROOTS } from '../namespace/router.ts';
import type { Audience } from '../policy/agent-access.ts';
import { parseSandbox, type SandboxWish } from '../policy/sandbox.ts';
import { AGENT_KINDS, type AgentKind } from '../tools/tool.ts';

type Fields = Map<string, unknown>;

/** The part of an agent's front matter that bears on each of its calls. */
export interface Traits {
  sandbox: SandboxWish | undefined;
  /** Undefined for everybody. */
  audience: Audience | undefined;
  /** Absolute. */
  workspace: string | undefined;
}

export interface Duties {
  kind: AgentKind;
  /** How many tasks it may have at once, from all users together. */
  maxLoad: number;
  reviewer: string | undefined;
  maxRevisions: number;
}

export function traitsIn(fields: Fields): Traits {
  const list = (key: string): string[] => listOf(fields.get(key)).map((each) => each.toLowerCase());
  return {
    sandbox: fields.has('sandbox') ? parseSandbox(lineOf(fields.get('sandbox')), 'sandbox') : undefined,
    audience:
      fields.has('roles') || fields.has('users')
        ? { roles: list('roles').map((role) => oneOf('roles', role, ROLES)), users: list('users') }
        : undefined,
    workspace: workspaceIn(lineOf(fields.get('workspace'))),
  };
}

export function dutiesIn(fields: Fields): Duties {
  const kind = oneOf('kind', lineOf(fields.get('kind')).toLowerCase() || 'chat', AGENT_KINDS);
  const reviewer = lineOf(fields.get('reviewer')).toLowerCase() || undefined;
  if (reviewer && kind !== 'task')
    throw new BerthError('invalid_input', 'reviewer: only delegated work is reviewed, so set kind: task');
  return {
    kind,
    reviewer,
    maxLoad: countIn(fields, 'max_load', 1, LIMITS.mostAgentLoad) ?? LIMITS.agentLoad,
    maxRevisions: countIn(fields, 'max_revisions', 0, LIMITS.mostRevisions) ?? LIMITS.revisions,
  };
}

function workspaceIn(text: string): string | undefined {
  const folder = normalise(text);
  if (!isWithin(folder, HOME) || Object.values(MEMORY_ROOTS).some((root) => isWithin(folder, root))) {
    const advice = 'name a folder in the home, a shared folder or a project, such as work/tutor';
    throw new BerthError('invalid_input', `workspace: ${advice}`);
  }
  return folder === HOME ? undefined : folder;
}

function oneOf<Choice extends string>(key: string, text: string, choices: readonly Choice[]): Choice {
  const found = choices.find((each) => each === text);
  if (found) return found;
  throw new BerthError(
    'invalid_input',
    `${key}: there is no ${JSON.stringify(text)} (${suggest(text, [...choices])})`,
  );
}

function countIn(fields: Fields, key: string, least: number, most: number): number | undefined {
  if (!fields.has(key)) return undefined;
  const text = lineOf(fields.get(key));
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new BerthError('invalid_input', `${key}: expected a whole number from ${least} to ${most}`);
}

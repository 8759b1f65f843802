import { LIMITS } from '../../core/limits.ts';
import type { Mandate } from '../../policy/mandate.ts';
import { chooseSandbox, inheritSandbox, type SandboxChoice } from '../../policy/sandbox.ts';
import type { Agent } from '../../prompt/agents.ts';
import type { Delegator } from '../../tools/delegation.ts';
import { SHELL_AND_FILES } from '../../tools/placement.ts';
import type { Terms } from '../open-turns.ts';
import type { StoredConversation } from '../store.ts';
import type { Progress } from './progress.ts';

/** Whoever delegates, with all that limits them. */
export interface Caller extends Delegator {
  tools: string[];
  sandbox: SandboxChoice | undefined;
  terms: Terms;
  /** These two only in the built-in loop. */
  conversation?: StoredConversation;
  progress?: Progress;
}

/** What `agent` gets from this caller. `exchange` is the sandbox of an isolated task. */
export function mandateFor(
  agent: Pick<Agent, 'sandbox'>,
  { origin, tools, sandbox, terms }: Pick<Caller, 'origin' | 'tools' | 'sandbox' | 'terms'>,
  { exchange, reviewing = false }: { exchange?: string; reviewing?: boolean },
): Mandate {
  const callers = [...(origin.callers ?? []), origin.agent];
  const common = {
    surface: origin.surface,
    callers,
    reviewing: reviewing || (terms.mandate?.reviewing ?? false),
  };
  if (exchange) {
    // Any other tool has a network, or tells of the user's notes, skills or folders.
    const inside = tools.filter((name) => SHELL_AND_FILES.includes(name));
    return { ...common, exchange, tools: inside, sandbox: { scope: 'conversation', workspace: 'none' } };
  }
  return {
    ...common,
    // Nobody would see a file that a task agent presented, and a schedule would outlast its task.
    tools: tools.filter(
      (name) =>
        name !== 'present_file' &&
        name !== 'schedule' &&
        (name !== 'delegate' || callers.length < LIMITS.delegationDepth),
    ),
    sandbox: sandbox && inheritSandbox(sandbox, chooseSandbox(agent.sandbox)),
    folder: origin.folder,
  };
}

import { BerthError } from '../core/errors.ts';
import type { Origin } from '../policy/origin.ts';
import { chooseSandbox, type SandboxChoice, type SandboxWish, sandboxKey } from '../policy/sandbox.ts';
import type { Sandboxes } from '../runtime/sandboxes.ts';
import type { ToolName } from './list.ts';

export const SHELL_AND_FILES: readonly string[] = [
  'execute_cmd',
  'process',
  'read_file',
  'write_file',
  'edit_file',
  'append_file',
  'list_files',
  'grep_files',
  'move_file',
  'delete_file',
] satisfies ToolName[];

// Any other tool changes something outside a sandbox, or has a network. A new one is refused until it is listed.
const STAY_INSIDE = SHELL_AND_FILES.concat([
  'memory_search',
  'list_items',
  'skill_search',
  'web_fetch',
  // The agent that it runs is sandboxed in turn.
  'delegate',
] satisfies ToolName[]);

/** Decides which computer a call runs on: its user's own, or a sandbox. */
export class Placement {
  readonly #sandboxes: Sandboxes;
  readonly #wishOf: (agent: string) => SandboxWish | undefined;

  constructor(sandboxes: Sandboxes, wishOf: (agent: string) => SandboxWish | undefined) {
    this.#sandboxes = sandboxes;
    this.#wishOf = wishOf;
  }

  /** Throws if the call asks for more than its agent has, or for a tool that would reach out of the sandbox. */
  choose({ agent, sandbox }: Origin, tool: string): SandboxChoice | undefined {
    const choice = chooseSandbox(this.#wishOf(agent), sandbox);
    if (!choice || STAY_INSIDE.includes(tool)) return choice;
    throw new BerthError('forbidden', `${tool} reaches beyond a sandbox, so a sandboxed call cannot use it.`);
  }

  /** Those of the tools that would work where these calls run. */
  usable<Tool extends { name: string }>(tools: Tool[], { agent, sandbox }: Origin): Tool[] {
    if (!chooseSandbox(this.#wishOf(agent), sandbox)) return tools;
    return tools.filter(({ name }) => STAY_INSIDE.includes(name));
  }

  /** Gives the computer's id. */
  async open(userId: string, origin: Origin, tool: string): Promise<string> {
    const choice = this.choose(origin, tool);
    if (origin.exchange) return this.#sandboxes.reopen(origin.exchange);
    return choice ? this.#sandboxes.open(sandboxKey(userId, origin, choice)) : userId;
  }

  /** For a route that can only work on the user's own computer. */
  requireOwn(origin: Origin): void {
    this.choose(origin, 'This request');
  }
}

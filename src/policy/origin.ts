import type { SandboxWish } from './sandbox.ts';

export const SURFACES = ['http', 'mcp', 'chat', 'web', 'terminal'] as const;
export type Surface = (typeof SURFACES)[number];

/** Where a tool call comes from. Over HTTP the agent and the conversation are the caller's own claim. */
export interface Origin {
  surface: Surface;
  agent: string;
  conversation?: string;
  sandbox?: SandboxWish;

  // Only the built-in loop sets the rest. No request can claim them.
  /** Where relative paths start, if not in the home. Absolute. */
  folder?: string;
  /** The path of the project whose skills count. */
  project?: string;
  /** The id of the model's call. */
  call?: string;
  /** The agents that delegated this work, the first one first. */
  callers?: string[];
  /** The id of the isolated delegation's sandbox, which it runs in. */
  exchange?: string;
}

export const DEFAULT_AGENT = 'assistant';

import type { SandboxWish } from './sandbox.ts';

export const SURFACES = ['http', 'mcp', 'chat', 'web', 'terminal'] as const;
export type Surface = (typeof SURFACES)[number];

/** Where a tool call comes from. Over HTTP the agent and the conversation are the caller's own claim. */
export interface Origin {
  surface: Surface;
  agent: string;
  conversation?: string;
  sandbox?: SandboxWish;
}

export const DEFAULT_AGENT = 'assistant';

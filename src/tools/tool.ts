import type { z } from 'zod';
import type { Capability } from '../policy/capabilities.ts';
import type { User } from '../policy/principal.ts';
import type { LiveOutput } from '../runtime/commands.ts';
import type { Computer } from '../runtime/computer.ts';

/** What one call may reach. Everything here is already bound to the calling user. */
export interface ToolContext {
  user: User;
  computer: Computer;
  /** Aborts when the caller stops waiting. */
  signal: AbortSignal;
  live?: LiveOutput;
}

/** `text` is for a model, and `data` for a program. */
export interface ToolResult<Data = unknown> {
  text: string;
  data: Data;
}

export interface Tool<Name extends string = string, Input extends z.ZodType = z.ZodType, Data = unknown> {
  name: Name;
  description: string;
  needs: Capability;
  input: Input;
  run(input: z.output<Input>, context: ToolContext): Promise<ToolResult<Data>>;
}

export function defineTool<Name extends string, Input extends z.ZodType, Data>(
  tool: Tool<Name, Input, Data>,
): Tool<Name, Input, Data> {
  return tool;
}

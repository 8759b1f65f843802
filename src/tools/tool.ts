import type { z } from 'zod';
import type { Connectors } from '../connectors/connectors.ts';
import type { Intake, Media } from '../files/media/intake.ts';
import type { Namespace } from '../files/namespaces.ts';
import type { PageLimits } from '../files/text/page.ts';
import type { Meaning } from '../memory/meaning/meaning.ts';
import type { Packages } from '../packages/packages.ts';
import type { Capability } from '../policy/capabilities.ts';
import type { CommandLine } from '../policy/commands/classify.ts';
import type { Group } from '../policy/group.ts';
import type { Origin } from '../policy/origin.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Scrubbing } from '../policy/scrub-output.ts';
import type { LiveOutput } from '../runtime/commands.ts';
import type { Computer } from '../runtime/computer.ts';
import type { Schedules } from '../schedules/schedules.ts';
import type { SecretRunner } from '../secrets/runner.ts';
import type { Folders } from '../sharing/folders.ts';
import type { Projects } from '../sharing/projects.ts';
import type { Skills } from '../skills/skills.ts';
import type { Delegate } from './delegation.ts';
import type { Fetcher } from './fetch/fetcher.ts';

/** One chats with the first and delegates to the second. The third is Berth's own. */
export const AGENT_KINDS = ['chat', 'task', 'system'] as const;
export type AgentKind = (typeof AGENT_KINDS)[number];

export interface AgentSummary {
  id: string;
  /** Null if it is broken. */
  kind: AgentKind | null;
  name: string;
  description: string;
  /** Null if it may use all. */
  tools: string[] | null;
  valid: boolean;
  problem: string | null;
}

/** The parts that tools use beyond the namespace. */
export interface Services {
  computer: Computer;
  connectors: Connectors;
  fetcher: Fetcher;
  folders: Folders;
  projects: Projects;
  skills: Skills;
  meaning: Meaning;
  packages: Packages;
  secrets: SecretRunner;
  scrubbing: Scrubbing;
  /** Those that the user may use. */
  agents(): AgentSummary[];
  delegate: Delegate;
  schedules(): Schedules;
}

/** What one call may reach. */
export interface ToolContext extends Namespace, Services {
  user: User;
  /** For a tool whose actions need different capabilities. */
  principal: Principal;
  group: Group;
  origin: Origin;
  /** Aborts when the caller stops waiting. */
  signal: AbortSignal;
  live?: LiveOutput;
  /** Receives the start of a command's output as it comes. The result is as it would be without. */
  preview?: LiveOutput;
  /** For a caller that takes more of a file at once than a model should. */
  pageLimits?: PageLimits;
  /** For a caller whose model takes files as they are. */
  intake?: Intake;
  /** How long the caller can wait for a reply, if it would give up. */
  patienceSeconds?: number;
}

/** `text` is for a model, and `data` for a program. */
export interface ToolResult<Data = unknown> {
  text: string;
  data: Data;
  /** For a model to look at. `data` is base64. */
  images?: { mime_type: string; data: string }[];
  /** Only in the built-in chat. */
  media?: Media[];
}

/** `adds` destroys nothing. */
export type Effect = 'reads' | 'adds' | 'changes';

export interface Tool<Name extends string = string, Input extends z.ZodType = z.ZodType, Data = unknown> {
  name: Name;
  description: string;
  needs: Capability;
  /** A hint for clients. Default: `reads` if a viewer may call it, and otherwise `changes`. */
  effect?: Effect;
  /** It reaches beyond the box. So does every tool that runs commands. */
  openWorld?: true;
  /** Its arguments hold a file's content, so its body may be larger. */
  carriesContent?: true;
  /** Policy judges it by the paths that it resolves, and not as a whole beforehand. */
  usesPaths?: true;
  /** Only the built-in chat offers it to a model. */
  chatOnly?: true;
  /** The arguments that are paths, and what leaving each out means. With `usesPaths` the default is `{ path: '.' }`. */
  paths?: Record<string, '.' | null>;
  input: Input;
  /** For a tool that another program defines: what a model is shown in place of `input`, which also gets the nulls. */
  schema?: Record<string, unknown>;
  /** What it would run, for policy to read. */
  commandLine?(input: z.output<Input>): CommandLine | undefined;
  run(input: z.output<Input>, context: ToolContext): Promise<ToolResult<Data>>;
}

export function defineTool<Name extends string, Input extends z.ZodType, Data>(
  tool: Tool<Name, Input, Data>,
): Tool<Name, Input, Data> {
  return tool;
}

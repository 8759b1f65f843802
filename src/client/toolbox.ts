import type { ToolName } from '../tools/list.ts';
import type { ToolDescription } from '../tools/pipeline.ts';
import type { ToolResult } from '../tools/tool.ts';
import type { Client } from './client.ts';
import { ApiError, type ApprovalDetails, isApiError } from './errors.ts';

export interface ToolboxOptions {
  /** Whose prompt to use. Only the tools in its definition are offered. */
  agent?: string;
  /** Any id of yours. It keeps `system` the same from turn to turn, so that the provider can cache it. */
  conversation?: string;
  /** A project's path. Its skills join the prompt. */
  project?: string;
  /** Offer no other tools than these. */
  only?: (ToolName | `${string}__${string}`)[];
  /** False for a model or a provider that takes no images. */
  images?: boolean;
  /**
   * Called when a call needs a person's approval. Resolve to true once they have decided, and the call is made
   * once more. Otherwise the model is told to give the user the link.
   */
  onApproval?(approval: ApprovalDetails & { tool: string; input: unknown }): boolean | Promise<boolean>;
}

/** A tool's result, or a refusal as `text` with its `error` code. */
export type Outcome = ToolResult & { error?: string };

/** What each format of tool definitions is made from. */
export interface Toolbox {
  system: string;
  tail: string;
  tools: ToolDescription[];
  call(tool: string, input: unknown, signal?: AbortSignal): Promise<Outcome>;
}

export async function openToolbox(user: Client, options: ToolboxOptions): Promise<Toolbox> {
  const { agent, conversation, project, only, images = true, onApproval } = options;
  const client = user.with({ agent, conversation });
  const [all, ofAgent] = await Promise.all([client.tools.list(), toolsOfAgent(user, agent)]);
  const limits: (string[] | undefined)[] = [only, ofAgent];
  const tools = all.tools.filter(({ name }) =>
    limits.every((names) => names?.some((each) => covers(each, name)) ?? true),
  );
  const names = tools.map(({ name }) => name);
  const execute_cmd = names.includes('execute_cmd');
  const { prefix, tail } = await client.prompt({ agent, conversation, project, execute_cmd });

  async function call(tool: string, input: unknown, signal?: AbortSignal): Promise<Outcome> {
    // A model can name a tool that it was not offered.
    if (!names.includes(tool)) {
      return refusal(
        'not_found',
        `There is no tool named ${JSON.stringify(tool)}. Use one of: ${names.join(', ')}.`,
      );
    }
    // The daemon checks the arguments.
    const send = (): Promise<ToolResult> => client.tools.call(tool as ToolName, input as never, { signal });
    try {
      const result = await send().catch(async (error: unknown) => {
        const decided =
          isApiError(error, 'approval_required') && (await onApproval?.({ ...error.details, tool, input }));
        if (decided) return send();
        throw error;
      });
      if (images || !result.images) return result;
      return { text: `${result.text}\nImages cannot be shown in this conversation.`, data: result.data };
    } catch (error) {
      if (error instanceof ApiError) return refusal(error.code, error.message);
      throw error;
    }
  }

  return { system: prefix, tail, tools, call };
}

export function refusal(code: string, message: string): Outcome {
  return { text: `Error (${code}): ${message}`, data: null, error: code };
}

/** `github__*` stands for all the tools of a connector. */
function covers(named: string, tool: string): boolean {
  return named.endsWith('__*') ? tool.startsWith(named.slice(0, -1)) : named === tool;
}

async function toolsOfAgent(client: Client, agent: string | undefined): Promise<string[] | undefined> {
  if (agent === undefined) return undefined;
  const { data } = await client.tools.call('list_items', { type: 'agents' });
  for (const item of data.items) {
    if ('id' in item && 'tools' in item && item.id.toLowerCase() === agent.toLowerCase())
      return item.tools ?? undefined;
  }
  return undefined;
}

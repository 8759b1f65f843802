import { jsonSchema, type Tool, tool } from 'ai';
import type { Client } from './client.ts';
import { type Outcome, openToolbox, type ToolboxOptions } from './toolbox.ts';

export interface AiSdkTools {
  system: string;
  /** The time and any pending restart. Put it after the conversation. */
  tail: string;
  tools: Record<string, Tool<unknown, Outcome>>;
}

/** One user's prompt and tools, for the AI SDK's `generateText` and `streamText`. */
export async function aiSdkTools(user: Client, options: ToolboxOptions = {}): Promise<AiSdkTools> {
  const { system, tail, tools, call } = await openToolbox(user, options);
  const entries = tools.map(({ name, description, input_schema }) => [
    name,
    tool<unknown, Outcome>({
      description,
      inputSchema: jsonSchema(input_schema),
      execute: (input, { abortSignal }) => call(name, input, abortSignal),
      toModelOutput({ output: { text, images, error } }) {
        if (!images) return { type: error ? 'error-text' : 'text', value: text };
        const shown = images.map(({ data, mime_type }) => ({
          type: 'image-data' as const,
          data,
          mediaType: mime_type,
        }));
        return { type: 'content', value: [{ type: 'text', text }, ...shown] };
      },
    }),
  ]);
  return { system, tail, tools: Object.fromEntries(entries) };
}

import type { Client } from './client.ts';
import { type Outcome, openToolbox, refusal, type Toolbox, type ToolboxOptions } from './toolbox.ts';

export interface OpenAiToolCall {
  id: string;
  function?: { name: string; arguments: string };
}

type Part = { type: 'text'; text: string } | { type: 'image_url'; image_url: { url: string } };

export type OpenAiMessage =
  { role: 'tool'; tool_call_id: string; content: string } | { role: 'user'; content: Part[] };

export interface OpenAiTools {
  system: string;
  /** The time and any pending restart. Put it after the conversation. */
  tail: string;
  tools: {
    type: 'function';
    function: { name: string; description: string; parameters: Record<string, unknown> };
  }[];
  /** Runs all the calls of one reply, in order, and gives the messages to append after it. */
  run(...calls: OpenAiToolCall[]): Promise<OpenAiMessage[]>;
}

/** One user's prompt and tools, in the format of OpenAI's Chat Completions. */
export async function openAiTools(user: Client, options: ToolboxOptions = {}): Promise<OpenAiTools> {
  const toolbox = await openToolbox(user, options);
  return {
    system: toolbox.system,
    tail: toolbox.tail,
    tools: toolbox.tools.map(({ name, description, input_schema }) => ({
      type: 'function',
      function: { name, description, parameters: input_schema },
    })),
    async run(...calls) {
      const messages: OpenAiMessage[] = [];
      const shown: Part[] = [];
      for (const call of calls) {
        const { text, images = [] } = await runOne(toolbox, call);
        messages.push({ role: 'tool', tool_call_id: call.id, content: text });
        for (const { mime_type, data } of images) {
          shown.push(
            { type: 'text', text: `An image from the tool call ${call.id}:` },
            { type: 'image_url', image_url: { url: `data:${mime_type};base64,${data}` } },
          );
        }
      }
      // A tool's message holds only text, and nothing may come between the calls and their answers.
      return shown.length > 0 ? [...messages, { role: 'user', content: shown }] : messages;
    },
  };
}

async function runOne(toolbox: Toolbox, call: OpenAiToolCall): Promise<Outcome> {
  let input: unknown;
  try {
    input = JSON.parse(call.function?.arguments || '{}');
  } catch (error) {
    return refusal('invalid_input', `The arguments are not valid JSON (${error}). Send the call again.`);
  }
  return toolbox.call(call.function?.name ?? '', input);
}

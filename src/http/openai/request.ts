import { z } from 'zod';
import type { Line } from '../../chat/relay/threads.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';

const partSchema = z.looseObject({ type: z.string(), text: z.string().optional() });

const messageSchema = z.looseObject({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool', 'function']),
  content: z.union([z.string(), z.array(partSchema)]).nullish(),
});

/** Loose, since apps send sampling settings and tools of their own, which an agent does without. */
export const completionSchema = z.looseObject({
  model: z.string().min(1).max(255).describe('An agent.'),
  messages: z.array(messageSchema).min(1).max(LIMITS.relayedMessages),
  stream: z.boolean().nullish(),
  stream_options: z.looseObject({ include_usage: z.boolean().nullish() }).nullish(),
});

type Sent = z.output<typeof messageSchema>;

export function readMessages(messages: Sent[]): { briefing: string; history: Line[]; text: string } {
  const briefing = messages.filter(({ role }) => role === 'system' || role === 'developer');
  const spoken = messages.flatMap((message) =>
    message.role === 'user' || message.role === 'assistant'
      ? { role: message.role, text: textOf(message) }
      : [],
  );
  const last = spoken.pop();
  if (last?.role !== 'user' || !last.text.trim())
    throw new BerthError('invalid_input', "messages: the last one must be the user's, and not empty.");
  return {
    briefing: briefing.map(textOf).join('\n\n').trim(),
    history: spoken.filter(({ text }) => text.trim()),
    text: last.text,
  };
}

function textOf({ content }: Sent): string {
  return Array.isArray(content) ? content.flatMap(({ text }) => text ?? []).join('\n') : (content ?? '');
}

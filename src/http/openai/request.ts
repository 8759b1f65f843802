import mime from 'mime';
import { z } from 'zod';
import type { Line } from '../../chat/relay/threads.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';

const partSchema = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  image_url: z.looseObject({ url: z.string() }).optional(),
  input_audio: z.looseObject({ data: z.string(), format: z.string().max(16) }).optional(),
  file: z
    .looseObject({
      filename: z.string().max(LIMITS.attachmentNameCharacters).optional(),
      file_data: z.string().optional(),
    })
    .optional(),
});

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

export interface Enclosed {
  name: string;
  bytes: Buffer;
}

const DATA_URL = /^data:([^;,]{0,255})(?:;[^,]{0,4096})?;base64,/i;

export function readMessages(messages: Sent[]): {
  briefing: string;
  history: Line[];
  text: string;
  files: Enclosed[];
} {
  const briefing = messages.filter(({ role }) => role === 'system' || role === 'developer');
  const spoken = messages.flatMap((message) =>
    message.role === 'user' || message.role === 'assistant'
      ? { role: message.role, text: textOf(message) }
      : [],
  );
  const last = spoken.pop();
  const { content } = messages.findLast(({ role }) => role === 'user') ?? {};
  const files = Array.isArray(content) ? content.flatMap(fileIn) : [];
  if (files.length > LIMITS.attachments)
    throw new BerthError('invalid_input', `messages: one may have at most ${LIMITS.attachments} files.`);
  if (last?.role !== 'user' || (!last.text.trim() && files.length === 0))
    throw new BerthError('invalid_input', "messages: the last one must be the user's, and not empty.");
  return {
    briefing: briefing.map(textOf).join('\n\n').trim(),
    history: spoken.filter(({ text }) => text.trim()),
    text: last.text,
    files,
  };
}

function textOf({ content }: Sent): string {
  return Array.isArray(content) ? content.flatMap(({ text }) => text ?? []).join('\n') : (content ?? '');
}

function fileIn({ image_url, input_audio, file }: z.output<typeof partSchema>): Enclosed[] {
  if (input_audio)
    return [{ name: `audio.${input_audio.format}`, bytes: Buffer.from(input_audio.data, 'base64') }];
  if (!image_url && !file) return [];
  const url = image_url?.url ?? file?.file_data ?? '';
  const [head, type = ''] = DATA_URL.exec(url) ?? [];
  if (!head)
    throw new BerthError(
      'invalid_input',
      'messages: send a file as a base64 data: address. Berth fetches none.',
    );
  const name = file?.filename ?? `${image_url ? 'image' : 'file'}.${mime.getExtension(type) || 'bin'}`;
  return [{ name, bytes: Buffer.from(url.slice(head.length), 'base64') }];
}

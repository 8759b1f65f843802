import { clip } from '../core/clip.ts';
import type { ErrorCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { IMAGE_TOKENS } from '../files/media/intake.ts';
import type { ToolResult } from '../tools/tool.ts';
import type { Media, NewEntry, ToolCall } from './messages.ts';
import { tokensIn } from './tokens.ts';

/** `room` is how many tokens of its text the model is given. */
export function resultOf({ id, name }: ToolCall, result: ToolResult, room: number): NewEntry {
  const { text, data } = result;
  const short = Object.entries(Object(data)).filter(
    ([, value]) => (JSON.stringify(value) ?? '').length <= LIMITS.toolDataCharacters,
  );
  return {
    role: 'tool',
    call_id: id,
    name,
    text,
    data: Object.fromEntries(short),
    wording: fitted(text, room),
    media: mediaOf(result),
  };
}

export function mediaOf({ images = [], media = [] }: ToolResult): Media[] {
  return [...images.map((image): Media => ({ kind: 'image', ...image, tokens: IMAGE_TOKENS })), ...media];
}

export function failureOf(
  { id, name }: ToolCall,
  { code, message }: { code: ErrorCode; message: string },
): NewEntry {
  // OpenAI's format has no other way to mark one.
  return { role: 'tool', call_id: id, name, text: message, error: code, wording: `Error: ${message}` };
}

/** Undefined if the text will do as it is. The end stays, since it has the exit code or the next page. */
function fitted(text: string, room: number): string | undefined {
  if (!text) return '[No output.]';
  const tokens = tokensIn(text);
  if (tokens <= room) return undefined;
  const each = Math.floor((text.length * room) / tokens / 2);
  const end = text.slice(-each).replace(/^[\udc00-\udfff]/, '');
  return `${clip(text, each)}\n[The middle is cut, to fit your context. Ask for less at a time.]\n${end}`;
}

import type { LanguageModelV3StreamPart, SharedV3ProviderMetadata } from '@ai-sdk/provider';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { echoOf, signaturesIn } from './signatures.ts';
import type { TokenUsage } from './usage.ts';

/** `echo` is what the provider wants back with the part, such as the signature of a thought. */
export type ReplyPart = { echo?: SharedV3ProviderMetadata } & (
  | { type: 'text' | 'reasoning'; text: string }
  | { type: 'call'; id: string; name: string; arguments: string }
);

export interface Reply {
  parts: ReplyPart[];
  usage: TokenUsage;
  /** `length` means that the limit on its output cut it short. */
  finish: 'stop' | 'length' | 'content-filter' | 'tool-calls' | 'other';
}

export type OnDelta = (type: 'text' | 'reasoning', delta: string) => void;

type Prose = Extract<ReplyPart, { text: string }>;

/** Gathers a model's stream. One that ends without saying why has been cut, and throws. */
export async function readReply(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  onDelta?: OnDelta,
): Promise<Reply> {
  const parts: ReplyPart[] = [];
  const open = new Map<string, Prose>();
  const signatures: ReturnType<typeof signaturesIn> = [];
  let size = 0;
  let end: Omit<Reply, 'parts'> | undefined;

  function write(type: Prose['type'], id: string, delta: string, echo: ReplyPart['echo']): void {
    const part = open.get(type + id) ?? { type, text: '' };
    if (!open.has(type + id)) parts.push(part);
    open.set(type + id, part);
    part.text += delta;
    if (echo) part.echo = echo;
    if (delta) onDelta?.(type, delta);
  }

  for await (const piece of stream) {
    size += 'delta' in piece ? piece.delta.length : 1;
    if (size > LIMITS.replyCharacters)
      throw new BerthError(
        'model_failed',
        `The model wrote over ${LIMITS.replyCharacters} characters in one reply.`,
      );
    switch (piece.type) {
      case 'text-delta':
        write('text', piece.id, piece.delta, undefined);
        break;
      case 'reasoning-start':
      case 'reasoning-delta':
        write('reasoning', piece.id, 'delta' in piece ? piece.delta : '', piece.providerMetadata);
        break;
      case 'tool-call': {
        const { toolCallId: id, toolName: name, input, providerMetadata: echo } = piece;
        parts.push({ type: 'call', id, name, arguments: input, echo });
        break;
      }
      case 'raw':
        for (const signature of signaturesIn(piece.rawValue)) {
          size += JSON.stringify(signature).length;
          signatures.push(signature);
        }
        break;
      case 'error':
        throw piece.error;
      case 'finish': {
        const { usage, finishReason } = piece;
        if (finishReason.unified === 'error') break;
        end = {
          finish: finishReason.unified,
          usage: {
            input_tokens: count(usage.inputTokens.total),
            cached_tokens: count(usage.inputTokens.cacheRead),
            output_tokens: count(usage.outputTokens.total),
          },
        };
      }
    }
  }
  if (!end) throw new Error('its reply ended early');
  const call = parts.find(({ type }) => type === 'call');
  if (call && signatures.length > 0) call.echo = echoOf(signatures);
  return { parts, ...end };
}

export function textOf(parts: ReplyPart[], type: Prose['type'] = 'text'): string {
  return parts.flatMap((part) => (part.type === type ? part.text : [])).join('');
}

function count(tokens = 0): number {
  return Math.min(Math.max(Math.round(tokens), 0), 2 ** 31);
}

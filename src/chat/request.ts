import type {
  LanguageModelV3FilePart,
  LanguageModelV3FunctionTool,
  LanguageModelV3Message,
  LanguageModelV3Prompt,
  LanguageModelV3TextPart,
} from '@ai-sdk/provider';
import type { ToolDescription } from '../tools/pipeline.ts';
import { carried, type Format, takenBy } from './media.ts';
import {
  type AssistantEntry,
  callsOf,
  type Entry,
  type Media,
  parseArguments,
  type ToolEntry,
} from './messages.ts';
import { CACHE_MARKER, COMPATIBLE } from './models/connect.ts';
import type { Model } from './models/model.ts';
import type { ReplyPart } from './models/reply.ts';
import { wellFormed } from './models/well-formed.ts';

// Whatever is here must come out the same for the same messages, or a provider reads them all again.

type UserPart = LanguageModelV3TextPart | LanguageModelV3FilePart;
type AssistantPart = Extract<LanguageModelV3Message, { role: 'assistant' }>['content'][number];

export function toolsOf(tools: ToolDescription[]): LanguageModelV3FunctionTool[] {
  return tools.map(({ name, description, input_schema }) => ({
    type: 'function',
    name,
    description,
    inputSchema: input_schema,
  }));
}

export function promptOf(
  prefix: string,
  entries: readonly Entry[],
  model: Model,
  format: Format,
): LanguageModelV3Prompt {
  const prompt: LanguageModelV3Prompt = [{ role: 'system', content: prefix, providerOptions: CACHE_MARKER }];

  const sent = carried(entries, model, format);
  const takes = takenBy(model, format);

  function mediaParts(label: string, media: Media[] = []): UserPart[] {
    const parts = media.map((each) =>
      sent.has(each) ? filePart(each) : standIn(each, takes.includes(each.kind)),
    );
    return label && parts.length > 0 ? [{ type: 'text', text: label }, ...parts] : parts;
  }

  /** Some models' templates refuse two user messages in a row. */
  function say(parts: UserPart[]): void {
    const last = prompt.at(-1);
    if (last?.role === 'user') last.content.push(...parts);
    else if (parts.length > 0) prompt.push({ role: 'user', content: parts });
  }

  for (const [index, entry] of entries.entries()) {
    if (entry.role === 'assistant') {
      // A thought is signed for its model and for the messages before it, which a later summary has replaced.
      const own = entry.model === model.id && entry.seq >= (entries[0]?.seq ?? 0);
      const content = entry.parts.flatMap((part) => assistantPart(part, own));
      if (content.some(({ type }) => type !== 'reasoning')) prompt.push({ role: 'assistant', content });
      const results = resultsOf(entry, entries, index);
      if (results.length > 0) prompt.push({ role: 'tool', content: results.map(resultPart) });
      // OpenAI's format takes only text as a tool's result.
      say(results.flatMap(({ call_id, media }) => mediaParts(`The file of the call ${call_id}:`, media)));
    } else if (entry.role === 'user') {
      say([{ type: 'text', text: entry.wording ?? entry.text }, ...mediaParts('', entry.media)]);
    } else if (entry.role === 'notice' && entry.wording) say([{ type: 'text', text: entry.wording }]);
  }
  return prompt;
}

function assistantPart(part: ReplyPart, own: boolean): AssistantPart[] {
  // Gemini's signatures are read under one name and written under another.
  const signature = part.echo?.[COMPATIBLE];
  const providerOptions = own ? (signature ? { google: signature } : part.echo) : undefined;
  if (part.type === 'call') {
    // OpenAI's format has them as JSON within JSON, which servers parse as well.
    const json = wellFormed(part.arguments).replace(/\p{Surrogate}/gu, '\ufffd');
    // A provider would refuse the whole conversation for arguments that are no object. The result quotes them.
    const input = parseArguments(json) ?? {};
    return [{ type: 'tool-call', toolCallId: part.id, toolName: part.name, input, providerOptions }];
  }
  if (part.type === 'reasoning') return own ? [{ type: 'reasoning', text: part.text, providerOptions }] : [];
  return part.text.trim() ? [{ type: 'text', text: part.text }] : [];
}

/** In the order of the calls, whichever ended first. */
function resultsOf(reply: AssistantEntry, entries: readonly Entry[], index: number): ToolEntry[] {
  const found = new Map<string, ToolEntry>();
  for (let at = index + 1; at < entries.length && entries[at]?.role !== 'assistant'; at++) {
    const entry = entries[at];
    if (entry?.role === 'tool') found.set(entry.call_id, entry);
  }
  return callsOf(reply).flatMap(({ id }) => found.get(id) ?? []);
}

function resultPart({ call_id, name, text, wording, error }: ToolEntry) {
  const output = { type: error ? 'error-text' : 'text', value: wording ?? text } as const;
  return { type: 'tool-result', toolCallId: call_id, toolName: name, output } as const;
}

function filePart({ kind, mime_type, data }: Media): UserPart {
  if (kind !== 'video') return { type: 'file', mediaType: mime_type, data };
  // The SDK has no part for video, but spreads these fields over a part of text.
  const url = `data:${mime_type === 'video/quicktime' ? 'video/mov' : mime_type};base64,${data}`;
  const openaiCompatible = { type: 'video_url', text: undefined, video_url: { url } };
  return { type: 'text', text: '', providerOptions: { openaiCompatible } };
}

function standIn({ kind }: Media, isTaken: boolean): UserPart {
  const text = isTaken
    ? `[This ${kind} is left out now. Its file is still there.]`
    : `[You cannot take in this ${kind}. Use a program on it.]`;
  return { type: 'text', text };
}

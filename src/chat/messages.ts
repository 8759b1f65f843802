import type { Sender } from '../accounts/writers.ts';
import type { ErrorCode } from '../core/errors.ts';
import type { Media } from '../files/media/intake.ts';
import type { Attachment } from '../files/uploads.ts';
import { type ReplyPart, textOf } from './models/reply.ts';
import type { TokenUsage } from './models/usage.ts';

interface Stamp {
  /** Counts from 1 within its conversation. */
  seq: number;
  at: string;
}

export type { Attachment, Media };

export interface UsedSkill {
  id: string;
  name: string;
  /** Its folder. */
  path: string;
}

export interface Cut {
  /** The model was given `text` up to this index. */
  at: number;
  /** A file with all of it, if one could be written. */
  path: string | null;
}

export interface UserMessage extends Stamp {
  role: 'user';
  text: string;
  attachments: Attachment[];
  /** In a group chat. */
  sender?: Sender;
  skill?: UsedSkill;
  cut?: Cut;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them, so not always JSON. */
  arguments: string;
}

export interface AssistantMessage extends Stamp {
  role: 'assistant';
  text: string;
  reasoning: string;
  tool_calls: ToolCall[];
  model: string;
  usage: TokenUsage;
}

export interface ToolMessage extends Stamp {
  role: 'tool';
  call_id: string;
  name: string;
  text: string;
  /** The tool's `data`, without its long fields. */
  data?: Record<string, unknown>;
  error?: ErrorCode;
}

/** What Berth itself has to say. */
export interface NoticeMessage extends Stamp {
  role: 'notice';
  kind:
    | 'stopped'
    | 'interrupted'
    | 'failed'
    | 'round_limit'
    | 'cut_short'
    | 'summary'
    | 'reset'
    | 'answer'
    | 'media_refused';
  text: string;
  error?: ErrorCode;
}

export type Message = UserMessage | AssistantMessage | ToolMessage | NoticeMessage;

/** What only the model is given. It is stored, so that it reads the same at every request. */
interface ForModel {
  /** In place of `text`. */
  wording?: string;
  media?: Media[];
  /** Of a notice: the files between that message and this one are no longer sent. */
  withholds_after?: number;
}

export type AssistantEntry = Omit<AssistantMessage, 'text' | 'reasoning' | 'tool_calls'> & {
  parts: ReplyPart[];
};
export type ToolEntry = ToolMessage & ForModel;

/** A message as it is stored. */
export type Entry = AssistantEntry | ToolEntry | ((UserMessage | NoticeMessage) & ForModel);

type Unstamped<Each> = Each extends Entry ? Omit<Each, keyof Stamp> : never;
export type NewEntry = Unstamped<Entry>;

export function shown(entry: Entry): Message {
  if (entry.role !== 'assistant') {
    const { wording: _, media: __, withholds_after: ___, ...message } = entry;
    return message;
  }
  const { parts, ...message } = entry;
  return {
    ...message,
    text: textOf(parts),
    reasoning: textOf(parts, 'reasoning'),
    tool_calls: callsOf(entry),
  };
}

/** What a title is made from. A message may have files and no words. */
export function gistOf(entry: NewEntry): string {
  if (entry.role === 'assistant') return textOf(entry.parts);
  return (
    entry.text.trim() || (entry.role === 'user' ? entry.attachments.map(({ name }) => name).join(', ') : '')
  );
}

export function callsOf({ parts }: AssistantEntry): ToolCall[] {
  return parts.flatMap((part) =>
    part.type === 'call' ? { id: part.id, name: part.name, arguments: part.arguments } : [],
  );
}

/** The calls of the last reply that have no result yet. */
export function unanswered(entries: readonly Entry[]): ToolCall[] {
  const at = entries.findLastIndex(({ role }) => role === 'assistant');
  const reply = entries[at];
  if (reply?.role !== 'assistant') return [];
  const answered = new Set(
    entries.slice(at).flatMap((entry) => (entry.role === 'tool' ? entry.call_id : [])),
  );
  return callsOf(reply).filter(({ id }) => !answered.has(id));
}

/** Undefined unless they are a JSON object. Models write nothing at all for a tool that needs none. */
export function parseArguments(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text.trim() || '{}');
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

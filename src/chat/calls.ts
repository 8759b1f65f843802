import { StringDecoder } from 'node:string_decoder';
import PQueue from 'p-queue';
import { clip } from '../core/clip.ts';
import { BerthError, hasCode } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import { suggest } from '../core/validate.ts';
import type { Approvals } from '../policy/approvals.ts';
import type { LiveOutput } from '../runtime/commands.ts';
import type { ToolDescription } from '../tools/pipeline.ts';
import type { ToolResult } from '../tools/tool.ts';
import type { Feed } from './feed.ts';
import { type Entry, type NewEntry, parseArguments, type ToolCall } from './messages.ts';
import type { ReplyPart } from './models/reply.ts';
import { failureOf, resultOf } from './results.ts';

/** What the calls of one reply need of their turn. */
export interface Round {
  tools: ToolDescription[];
  /** In tokens, for all the results together. */
  room: number;
  feed: Feed;
  signal: AbortSignal;
  approvals: Approvals;
  call(name: string, input: object, preview: LiveOutput, id: string): Promise<ToolResult>;
  /** Must be on disk when it returns: after a crash, only a call that was waiting is made again. */
  setWaiting(callId: string, waits: boolean): void;
  explain(failure: unknown): BerthError;
  append(entry: NewEntry): void;
}

const LEAST_ROOM = 200;
const SAFE_NAME = /^[\w-]{1,64}$/;

/** Runs them side by side, and stores each result as it comes. A call that fails has its error as its result. */
export async function runCalls(calls: ToolCall[], round: Round): Promise<void> {
  const queue = new PQueue({ concurrency: LIMITS.parallelToolCalls });
  const room = Math.max(round.room / calls.length, LEAST_ROOM);
  let written: Promise<unknown> = Promise.resolve();
  const running = calls.map((call) => {
    const progress = { begun: false };
    const explain = (failure: unknown): Pick<BerthError, 'code' | 'message'> => {
      if (!round.signal.aborted) return round.explain(failure);
      const message = `The user stopped this. ${progress.begun ? 'Some of it may have been' : 'None of it was'} done.`;
      return { code: 'cancelled', message };
    };
    const done = written
      .then(() => runCall(call, round, queue, progress))
      .then(
        (result) => resultOf(call, result, room),
        (failure: unknown) => failureOf(call, explain(failure)),
      )
      .then(round.append);
    // Models often write a file and use it in one breath.
    const tool = round.tools.find(({ name }) => name === call.name);
    if (tool && tool.effect !== 'reads' && !tool.open_world) written = done.catch(() => undefined);
    return done;
  });
  // All must have ended before the turn does, even if one result could not be stored.
  await Promise.allSettled(running);
  await Promise.all(running);
}

/** Gives each call an id and a name that every provider takes back. Some servers repeat ids, or send none. */
export function tidyCalls(parts: ReplyPart[], earlier: readonly Entry[]): ReplyPart[] {
  const used = new Set(earlier.flatMap((entry) => (entry.role === 'tool' ? entry.call_id : [])));
  let count = 0;
  return parts.flatMap((part) => {
    if (part.type !== 'call') return part;
    if (++count > LIMITS.toolCallsPerReply) return [];
    const id = SAFE_NAME.test(part.id) && !used.has(part.id) ? part.id : newId(9);
    used.add(id);
    return { ...part, id, name: part.name.replace(/[^\w-]/g, '_').slice(0, 64) || '_' };
  });
}

async function runCall(
  call: ToolCall,
  round: Round,
  queue: PQueue,
  progress: { begun: boolean },
): Promise<ToolResult> {
  const { feed, signal, approvals } = round;
  const input = inputOf(call, round.tools);
  for (;;) {
    try {
      return await queue.add(() => {
        signal.throwIfAborted();
        round.setWaiting(call.id, false);
        progress.begun = true;
        feed.push({ type: 'call', call_id: call.id });
        return round.call(call.name, input, previewOf(call.id, feed), call.id);
      });
    } catch (error) {
      if (!hasCode(error, 'approval_required')) throw error;
      const [approval_id, link] = [String(error.details?.approval_id), String(error.details?.link)];
      progress.begun = false;
      round.setWaiting(call.id, true);
      feed.push({ type: 'approval', call_id: call.id, approval_id, link });
      if ((await approvals.outcome(approval_id, signal)) === 'expired') {
        round.setWaiting(call.id, false);
        const message = `Nobody approved this within ${LIMITS.approvalMinutes} minutes, so it was not done.`;
        throw new BerthError('approval_required', message);
      }
    }
  }
}

function inputOf({ name, arguments: text }: ToolCall, tools: ToolDescription[]): object {
  const names = tools.map((tool) => tool.name);
  if (!names.includes(name))
    throw new BerthError('not_found', `You have no tool named ${name} (${suggest(name, names)})`);
  const input = parseArguments(text);
  if (input) return input;
  throw new BerthError(
    'invalid_input',
    `The arguments are not a JSON object, or were cut off: ${clip(text, 200)}\nCall it again; send a long text in parts.`,
  );
}

function previewOf(call_id: string, feed: Feed): LiveOutput {
  const decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  return {
    onStart() {},
    onOutput: async (name, data) => feed.push({ type: 'output', call_id, delta: decoders[name].write(data) }),
  };
}

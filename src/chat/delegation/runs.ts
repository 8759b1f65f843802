import { clip } from '../../core/clip.ts';
import { BerthError, hasCode } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { Mandate } from '../../policy/mandate.ts';
import { tail } from '../../prompt/prompts.ts';
import type { Sandboxes } from '../../runtime/sandboxes.ts';
import type { NewEntry, NoticeMessage } from '../messages.ts';
import type { ConversationStore, StoredConversation } from '../store.ts';
import type { Turns } from '../turns.ts';
import type { Caller } from './caller.ts';
import type { Answer } from './gate.ts';
import type { Delegation, History, HistoryQuery, Outcome } from './history.ts';

interface Parts {
  store: ConversationStore;
  turns: Turns;
  history: History;
  sandboxes: Sandboxes;
  zoneOf(userId: string): string;
  /** False once their database must be left alone: they are deleted, or Berth is stopping. */
  mayRecord(userId: string): boolean;
}

type Opening = Pick<Delegation, 'agent' | 'purpose' | 'isolated'> & { task: string; parent?: string };

type Work<Result> = (conversation: StoredConversation, caller: Caller) => Promise<Result>;

const FOR_GOOD = new AbortController().signal;

/** The conversations of delegated agents, each of which lasts no longer than the call that began it. */
export class Runs {
  readonly #parts: Parts;
  readonly #live = new Map<string, { stopping: AbortController; result: Promise<unknown> }>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /**
   * Gives `work` a new conversation, and the caller with a signal that `stop` aborts too. Afterwards it records how
   * it ended and removes its sandboxes.
   */
  async during<Result extends { outcome: Outcome }>(
    caller: Caller,
    { agent, task, parent = caller.conversation?.id, ...entry }: Opening,
    work: Work<Result>,
  ): Promise<Result> {
    const { store, history } = this.#parts;
    const userId = userOf(caller.principal).id;
    const conversation = store.create(userId, {
      kind: 'delegation',
      project_id: (!entry.isolated && caller.conversation?.project_id) || null,
      model: caller.conversation?.model ?? null,
      title: clip(task.slice(0, 1000).replace(/\s+/g, ' '), LIMITS.titleCharacters),
      titled: true,
      agent,
    });
    history.begin(conversation, { ...entry, caller: caller.origin.agent, parent: parent ?? null });
    history.prune(userId, [...this.#live.keys()]);
    const stopping = new AbortController();
    const signal = AbortSignal.any([caller.signal, stopping.signal]);
    const result = this.#see(conversation, { ...caller, signal }, work);
    this.#live.set(conversation.id, { stopping, result });
    return result.finally(() => this.#live.delete(conversation.id));
  }

  /** Also when it has no turn running, as while its files are copied or its work is reviewed. */
  async stop(id: string): Promise<void> {
    const live = this.#live.get(id);
    live?.stopping.abort(stopped());
    await live?.result.catch(() => undefined);
  }

  /** One turn, to its end. It is stopped if the caller is. */
  async say(
    caller: Caller,
    conversation: StoredConversation,
    mandate: Mandate,
    text: string,
  ): Promise<Answer> {
    const { turns } = this.#parts;
    const { signal, terms, progress } = caller;
    signal.throwIfAborted();
    const message = {
      role: 'user',
      text,
      attachments: [],
      wording: `${text}\n\n[${tail(new Date(), this.#parts.zoneOf(conversation.user_id))}]`,
    } satisfies NewEntry;
    const { after, done } = turns.start(conversation, { ...terms, mandate }, message);
    const stop = (): void => void turns.stop(conversation.id);
    signal.addEventListener('abort', stop);
    let report = '';
    let ending: NoticeMessage | undefined;
    try {
      for await (const event of turns.events(conversation, after, FOR_GOOD)) {
        progress?.pass(conversation.agent, event);
        if (event.type !== 'message') continue;
        if (event.message.role === 'assistant') report = event.message.text;
        if (event.message.role === 'notice') ending = event.message;
      }
    } finally {
      signal.removeEventListener('abort', stop);
      await turns.stop(conversation.id);
    }
    if (await done) return { report, problem: null };
    if (ending?.kind === 'stopped') throw stopped();
    const problem =
      ending?.kind === 'round_limit' ? 'It ran out of steps, so give it less at a time.' : ending?.text;
    return { report, problem: problem ?? 'It ended early.' };
  }

  list(userId: string, query: HistoryQuery): ReturnType<History['list']> {
    const { history, turns } = this.#parts;
    return history.list(userId, query, (id) => {
      if (!this.#live.has(id)) return 'interrupted';
      return turns.stateOf(id) === 'waiting' ? 'waiting' : 'working';
    });
  }

  async #see<Result extends { outcome: Outcome }>(
    conversation: StoredConversation,
    caller: Caller,
    work: Work<Result>,
  ): Promise<Result> {
    const { store, turns, history, sandboxes, mayRecord } = this.#parts;
    let outcome: Outcome = 'failed';
    try {
      const result = await work(conversation, caller);
      outcome = result.outcome;
      return result;
    } catch (error) {
      if (caller.signal.aborted || hasCode(error, 'cancelled')) outcome = 'stopped';
      throw error;
    } finally {
      await sandboxes.endConversation(conversation.user_id, conversation.id);
      turns.forget(conversation);
      // One that was refused before it began, as for an input that needs approval, is no history.
      if (mayRecord(conversation.user_id)) {
        if (store.lastSeq(conversation) === 0) store.delete(conversation);
        else history.end(conversation, outcome);
      }
    }
  }
}

function stopped(): BerthError {
  return new BerthError('cancelled', 'The task was stopped. Some of it may have been done.');
}

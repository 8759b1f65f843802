import type { Writers } from '../accounts/writers.ts';
import { BerthError, explain } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import { paced } from '../core/paced.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Agents } from '../prompt/agents.ts';
import type { ChatEvent } from './feed.ts';
import { principalOf } from './groups/rights.ts';
import { type NewEntry, shown, unanswered } from './messages.ts';
import type { Models } from './models/models.ts';
import { INTERRUPTED, notice } from './notices.ts';
import type { OpenTurn, OpenTurns, Terms } from './open-turns.ts';
import { failureOf } from './results.ts';
import type { Address, ConversationStore, StoredConversation } from './store.ts';
import { type Transcript, Transcripts } from './transcript.ts';
import { Turn, type TurnParts } from './turn.ts';

interface Parts extends TurnParts {
  store: ConversationStore;
  openTurns: OpenTurns;
  agents: Agents;
  models: Models;
  log: Log;
  writers: Writers;
  userOf(id: string): User | undefined;
  projectOf(user: User, projectId: string): string | undefined;
}

interface Running {
  turn: Turn;
  open: OpenTurn;
  /** The last message before it began. */
  after: number;
  /** True if the model finished. It never rejects. */
  done: Promise<boolean>;
}

export type TurnState = 'idle' | 'working' | 'waiting';

const CUT_OFF = {
  code: 'interrupted',
  message: 'Berth stopped before this call had answered. It may or may not have been done; check first.',
} as const;

/** The turns that are running: at most one for each conversation. They need no client to stay. */
export class Turns {
  readonly #parts: Parts;
  readonly #transcripts: Transcripts;
  readonly #running = new Map<string, Running>();
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#transcripts = new Transcripts(parts.store);
  }

  stateOf(id: string): TurnState {
    const running = this.#running.get(id);
    if (!running) return 'idle';
    return running.open.waiting.length + running.turn.waitingBelow.size > 0 ? 'waiting' : 'working';
  }

  running(id: string): Pick<Running, 'turn' | 'open'> | undefined {
    return this.#running.get(id);
  }

  /** As of now. Throws if the account is no longer active. */
  principalOf(open: Pick<OpenTurn, 'user_id' | 'terms'>): Principal {
    return principalOf(this.#user(open), open.terms, this.#parts.writers);
  }

  /** Stores the message and returns. The turn goes on by itself. */
  start(conversation: StoredConversation, terms: Terms, message: NewEntry): Pick<Running, 'after' | 'done'> {
    const { id, user_id } = conversation;
    this.requireIdle(id);
    if (this.#of(user_id).length >= LIMITS.turnsPerUser) {
      const advice = 'Wait for one to finish, or stop one.';
      throw new BerthError(
        'rate_limited',
        `${LIMITS.turnsPerUser} of your conversations are working. ${advice}`,
      );
    }
    return this.#launch(conversation, { id, user_id, terms, waiting: [] }, message);
  }

  requireIdle(id: string): void {
    if (this.#running.has(id))
      throw new BerthError('conflict', 'The assistant is still working here. Wait for it, or stop it first.');
  }

  /** Adds a message with no turn. With `forgetAll`, the model reads nothing from before it. */
  note(address: Address, entry: NewEntry, forgetAll = false): number {
    this.requireIdle(address.id);
    const transcript = this.#transcripts.take(address);
    const { seq } = transcript.append(entry, forgetAll ? transcript.lastSeq : undefined);
    this.#transcripts.giveBack(address, transcript);
    return seq;
  }

  /** Begins a conversation with a history, in one write for each batch. `note` would weigh the whole transcript after each. */
  async seed(address: Address, batches: Iterable<NewEntry[]>): Promise<void> {
    const transcript = this.#transcripts.take(address);
    for await (const entries of paced(batches)) {
      // Either may have gone since the last batch, and a write would open the user's database again.
      if (this.#closed) throw stopping();
      this.#user(address);
      this.#parts.store.atomically(address.user_id, () => {
        for (const entry of entries) transcript.append(entry);
      });
    }
    this.#transcripts.giveBack(address, transcript);
  }

  /** Adds an answer that the model does not read, even in the middle of a turn. */
  answer(address: Address, text: string): number {
    const turn = this.#running.get(address.id)?.turn;
    if (!turn) return this.note(address, notice('answer', text));
    turn.append(notice('answer', text));
    return this.#parts.store.lastSeq(address);
  }

  /** Resolves once the turn that runs now, if any, has ended. */
  async ended(id: string): Promise<void> {
    await this.#running.get(id)?.done;
  }

  /** The messages after `after`, then all that happens until no turn runs. */
  async *events(address: Address, after: number, signal: AbortSignal): AsyncGenerator<ChatEvent> {
    const running = this.#running.get(address.id);
    for (const entry of this.#parts.store.entries(address, { after, before: running && running.after + 1 }))
      yield { type: 'message', message: shown(entry) };
    if (running) yield* running.turn.feed.read(after, signal);
    if (running ? running.turn.abandoned : this.#closed) throw stopping();
    yield { type: 'done' };
  }

  /** Resolves once the turn and its commands have ended. */
  async stop(id: string): Promise<void> {
    const running = this.#running.get(id);
    running?.turn.stop();
    await running?.done;
  }

  forget({ id, user_id }: Address): void {
    this.#transcripts.forget(user_id, id);
  }

  /** Call it at once when an account has changed. A deleted one has no database left to write to. */
  onAccountChange(userId: string): void {
    const user = this.#parts.userOf(userId);
    if (user?.active) return;
    for (const { turn } of this.#of(userId)) turn[user ? 'stop' : 'abandon']();
    this.#transcripts.forget(userId);
  }

  /** Closes the turns that the last run left open, but for those which waited for approval: they wait on. */
  recover(): void {
    const { store, openTurns, log } = this.#parts;
    for (const open of openTurns.all()) {
      try {
        const transcript = this.#transcripts.take(open);
        // A delegated task ends with the call that waited for it.
        const orphaned = open.terms.mandate !== undefined;
        if (orphaned) this.#parts.approvals.withdrawPending(open.user_id, store.get(open).agent);
        const waits = closeCalls(transcript, orphaned ? [] : open.waiting);
        if (!waits && !isAtRest(transcript)) transcript.append(INTERRUPTED);
        if (waits) this.#launch(store.get(open), open);
        else openTurns.delete(open.id);
      } catch (error) {
        log.warn({ cause: explain(error) }, 'an interrupted conversation could not be resumed');
        openTurns.delete(open.id);
      }
    }
  }

  /** What was running is left for `recover`, so that a stop and a crash take one path. */
  close(): void {
    this.#closed = true;
    for (const { turn } of this.#running.values()) turn.abandon();
  }

  #of(userId: string): Running[] {
    return [...this.#running.values()].filter(({ open }) => open.user_id === userId);
  }

  #launch(conversation: StoredConversation, open: OpenTurn, message?: NewEntry): Running {
    const { agents, models, openTurns, projectOf } = this.#parts;
    const agent = agents.get(conversation.agent);
    const model = models.forChat(conversation.model);
    const transcript = this.#transcripts.take(open);
    // A full disk may have kept the last turn from storing its results.
    if (message) closeCalls(transcript, []);
    const turn = new Turn(this.#parts, {
      conversation,
      transcript,
      agent,
      model,
      mandate: open.terms.mandate,
      principal: (): Principal => this.principalOf(open),
      project: () =>
        conversation.project_id ? projectOf(this.#user(open), conversation.project_id) : undefined,
      setWaiting(callId, waits) {
        if (open.waiting.includes(callId) === waits || turn.abandoned) return;
        open.waiting = waits ? [...open.waiting, callId] : open.waiting.filter((id) => id !== callId);
        openTurns.save(open);
      },
    });
    const after = transcript.lastSeq;
    openTurns.save(open);
    if (message) turn.append(message);
    // Its message was on the way when Berth began to stop.
    if (this.#closed) turn.abandon();
    const running = { turn, open, after, done: this.#see(turn, open, transcript) };
    this.#running.set(open.id, running);
    return running;
  }

  async #see(turn: Turn, open: OpenTurn, transcript: Transcript): Promise<boolean> {
    try {
      const finished = await turn.run();
      if (turn.abandoned) return false;
      this.#parts.openTurns.delete(open.id);
      this.#transcripts.giveBack(open, transcript);
      return finished;
    } catch (error) {
      const { code, message } = this.#parts.explain(error);
      const notice = { role: 'notice', kind: 'failed', text: message, error: code } as const;
      // It could not be stored, but whoever is watching can still be told.
      turn.feed.push({ type: 'message', message: { ...notice, seq: transcript.lastSeq + 1, at: '' } });
      return false;
    } finally {
      this.#running.delete(open.id);
      turn.feed.close();
    }
  }

  #user({ user_id }: Pick<Address, 'user_id'>): User {
    const user = this.#parts.userOf(user_id);
    if (!user?.active) throw new BerthError('forbidden', 'This account is deactivated.');
    return user;
  }
}

function stopping(): BerthError {
  return new BerthError('interrupted', 'Berth is stopping. Ask again once it is back.');
}

/** Gives each call with no result one that says so, but for those in `waiting`. True if any of these is left. */
function closeCalls(transcript: Transcript, waiting: string[]): boolean {
  for (const call of unanswered(transcript.entries))
    if (!waiting.includes(call.id)) transcript.append(failureOf(call, CUT_OFF));
  return unanswered(transcript.entries).length > 0;
}

/** The crash may have come just before the turn's first message, or just after its last. */
function isAtRest({ entries }: Transcript): boolean {
  const last = entries
    .toSorted((a, b) => a.seq - b.seq)
    .findLast((entry) => entry.role !== 'notice' || entry.kind !== 'answer');
  return (
    !last ||
    last.role === 'assistant' ||
    (last.role === 'notice' && !['summary', 'media_refused'].includes(last.kind))
  );
}

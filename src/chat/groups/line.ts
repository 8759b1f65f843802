import { EventEmitter, once } from 'node:events';
import type { Users } from '../../accounts/users.ts';
import { type BerthError, explain } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import type { User } from '../../policy/principal.ts';
import { failed } from '../notices.ts';
import type { Address, ConversationStore } from '../store.ts';
import type { Turns } from '../turns.ts';
import type { Backlog, Letter } from './backlog.ts';
import { named } from './sender.ts';

export interface LineParts {
  backlog: Backlog;
  store: ConversationStore;
  turns: Turns;
  users: Users;
  log: Log;
  explain(failure: unknown): BerthError;
}

type Deliver = (group: User, id: string, letter: Letter, signal: AbortSignal) => Promise<{ seq: number }>;

/** Gives each message of a group chat a turn of its own, in order, so that no turn has two senders' rights. */
export class Line {
  readonly #parts: LineParts;
  readonly #deliver: Deliver;
  /** The conversations that `#serve` is at work on. */
  readonly #served = new Set<string>();
  readonly #steps = new EventEmitter().setMaxListeners(0);
  readonly #closing = new AbortController();

  constructor(parts: LineParts, deliver: Deliver) {
    this.#parts = parts;
    this.#deliver = deliver;
  }

  /** A message that must wait has no number yet, and `seq` is then the least that it can get. */
  async join(group: User, id: string, letter: Letter, signal: AbortSignal): Promise<{ seq: number }> {
    const { backlog, store, turns } = this.#parts;
    const address = { id, user_id: group.id };
    if (this.#served.has(id) || turns.stateOf(id) !== 'idle' || backlog.first(address)) {
      backlog.add(address, letter);
      const seq = store.lastSeq(address) + 1;
      void this.#serve(address);
      return { seq };
    }
    const delivery = this.#deliver(group, id, letter, signal);
    void this.#serve(address, delivery);
    return delivery;
  }

  /** Resolves once a turn runs or no message waits. */
  async settled(id: string, signal: AbortSignal): Promise<void> {
    while (this.#served.has(id) && this.#parts.turns.stateOf(id) === 'idle')
      await once(this.#steps, id, { signal });
  }

  resume(userId?: string): void {
    for (const address of this.#parts.backlog.conversations(userId)) void this.#serve(address);
  }

  close(): void {
    this.#closing.abort();
  }

  async #serve(address: Address, underWay?: Promise<unknown>): Promise<void> {
    const { backlog, turns, users, log } = this.#parts;
    const { id, user_id } = address;
    if (this.#served.has(id)) return;
    this.#served.add(id);
    try {
      // Its sender is told of a failure.
      await underWay?.catch(() => undefined);
      for (;;) {
        this.#steps.emit(id);
        await turns.ended(id);
        const group = this.#closing.signal.aborted ? undefined : users.byId(user_id);
        const letter = group?.active && backlog.first(address);
        if (!letter) return;
        await this.#deliver(group, id, letter, this.#closing.signal).catch((failure: unknown) =>
          this.#report(address, letter, failure),
        );
        backlog.remove(letter.place);
      }
    } catch (error) {
      log.warn({ cause: explain(error) }, "a group chat's waiting messages are left for later");
    } finally {
      this.#served.delete(id);
      this.#steps.emit(id);
    }
  }

  #report(address: Address, { draft }: Letter, failure: unknown): void {
    const { backlog, turns, users, explain } = this.#parts;
    if (this.#closing.signal.aborted) throw failure;
    // The conversation or the account may have been deleted meanwhile.
    if (!users.byId(address.user_id) || !backlog.first(address)) return;
    const error = explain(failure);
    const text = `A message from ${named(draft.sender)} was not answered. ${error.message}`;
    turns.note(address, failed({ code: error.code, message: text }));
  }
}

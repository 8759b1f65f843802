import type { Writers } from '../../accounts/writers.ts';
import { BerthError } from '../../core/errors.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { Principal, User } from '../../policy/principal.ts';
import { Chat } from '../chat.ts';
import type { Draft } from '../compose.ts';
import type { ChatEvent } from '../feed.ts';
import type { Letter } from './backlog.ts';
import { changeWriters, commandIn, listWriters, onlyWriters } from './commands.ts';
import { Line, type LineParts } from './line.ts';
import { principalOf } from './rights.ts';

type Parts = ConstructorParameters<typeof Chat>[0] & LineParts & { writers: Writers };

/** The chat, with what a group chat's account adds to it: senders, writers and messages that wait. */
export class ChatWithGroups extends Chat {
  readonly #parts: Parts;
  readonly #line: Line;

  constructor(parts: Parts) {
    super(parts);
    this.#parts = parts;
    this.#line = new Line(parts, (...delivery) => this.#deliver(...delivery));
  }

  override async send(
    principal: Principal,
    id: string,
    draft: Draft,
    signal: AbortSignal,
  ): Promise<{ seq: number }> {
    const { store, turns, writers } = this.#parts;
    const group = userOf(principal);
    const { sender, reply_to } = draft;
    if (group.group_chat === undefined) {
      if (!sender && !reply_to) return super.send(principal, id, draft, signal);
      throw new BerthError(
        'invalid_input',
        "Only a group chat's messages have a sender. Name the group in X-Berth-Group-Chat.",
      );
    }
    if (!sender)
      throw new BerthError('invalid_input', 'sender: a message in a group chat needs one, as {id, name}.');
    const conversation = store.get({ id, user_id: group.id });
    // It is refused there, and must not wait in line or get an answer first.
    if (conversation.kind === 'delegation') return super.send(principal, id, draft, signal);
    writers.admitFirst(principal, sender);
    const byWriter = writers.has(group, sender.id);
    const command = commandIn(draft.text ?? '');
    const answer = (text: string) => ({ seq: turns.answer(conversation, text) });

    if (command?.name === 'writers') return answer(listWriters(writers.of(group)));
    if (command && !byWriter) return answer(onlyWriters(command));
    if (!command || command.name === 'reset')
      return this.#line.join(group, id, { draft: { ...draft, sender }, byWriter }, signal);
    if (command.name !== 'stop')
      return answer(changeWriters(writers, principal, command, { sender, reply_to }));
    if (turns.stateOf(id) === 'idle') return answer('The assistant is not working on anything.');
    const seq = store.lastSeq(conversation) + 1;
    await turns.stop(id);
    return { seq };
  }

  override events(
    principal: Principal,
    id: string,
    after: number,
    signal: AbortSignal,
  ): AsyncGenerator<ChatEvent> {
    if (userOf(principal).group_chat === undefined) return super.events(principal, id, after, signal);
    // Found now, so that a wrong id is refused before a stream begins.
    return this.#follow(principal, this.get(principal, id).id, after, signal);
  }

  override async delete(principal: Principal, id: string): Promise<void> {
    const address = { id, user_id: userOf(principal).id };
    // Before, so that none of them begins a turn; and after, for those that came meanwhile.
    this.#parts.backlog.clear(address);
    await super.delete(principal, id);
    this.#parts.backlog.clear(address);
  }

  /** Takes up the messages that the last run left waiting, or a deactivation of this account. */
  resume(userId?: string): void {
    this.#line.resume(userId);
  }

  override close(): void {
    this.#line.close();
    super.close();
  }

  async #deliver(
    group: User,
    id: string,
    { draft, byWriter }: Letter,
    signal: AbortSignal,
  ): Promise<{ seq: number }> {
    const { turns, writers } = this.#parts;
    const principal = principalOf(
      group,
      { acting: true, writer: byWriter ? draft.sender.id : undefined },
      writers,
    );
    const command = commandIn(draft.text ?? '');
    if (!command) return super.send(principal, id, draft, signal);
    if (principal.onlyReads) return { seq: turns.answer({ id, user_id: group.id }, onlyWriters(command)) };
    return super.send(principal, id, { text: '/reset' }, signal);
  }

  /** Goes on through the turns of the messages that wait. */
  async *#follow(
    principal: Principal,
    id: string,
    after: number,
    signal: AbortSignal,
  ): AsyncGenerator<ChatEvent> {
    const { store, turns, users } = this.#parts;
    const address = { id, user_id: userOf(principal).id };
    let seen = after;
    do {
      for await (const event of super.events(principal, id, seen, signal)) {
        if (event.type === 'message') seen = event.message.seq;
        if (event.type !== 'done') yield event;
      }
      await this.#line.settled(id, signal);
    } while (users.byId(address.user_id) && (turns.stateOf(id) !== 'idle' || store.lastSeq(address) > seen));
    yield { type: 'done' };
  }
}

import { clip } from '../core/clip.ts';
import { withDeadline } from '../core/deadline.ts';
import { BerthError, withoutQuotes } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import { userOf } from '../policy/capabilities.ts';
import type { Policy } from '../policy/policy.ts';
import type { Principal, User } from '../policy/principal.ts';
import type { Roster } from '../prompt/roster.ts';
import type { Projects } from '../sharing/projects.ts';
import type { Composer, Draft } from './compose.ts';
import type { ChatEvent } from './feed.ts';
import { signed } from './groups/sender.ts';
import { gistOf, type Message, shown } from './messages.ts';
import type { Models } from './models/models.ts';
import { notice } from './notices.ts';
import { keyOf } from './open-turns.ts';
import type { ConversationStore, StoredConversation } from './store.ts';
import type { SystemAgent } from './system-agent.ts';
import type { TurnState, Turns } from './turns.ts';

export interface Conversation extends Pick<StoredConversation, 'id' | 'title' | 'agent' | 'model'> {
  /** Its path. Null too once the user has left it. */
  project: string | null;
  /** `waiting` is for an approval. */
  state: TurnState;
  created_at: string;
  updated_at: string;
}

export interface NewConversation {
  agent?: string;
  project?: string;
  model?: string | null;
  title?: string;
}

interface Parts {
  store: ConversationStore;
  turns: Turns;
  composer: Composer;
  system: SystemAgent;
  roster: Roster;
  models: Models;
  projects: Projects;
  policy: Policy;
  log: Log;
  /** Ends the delegated task that has this conversation, if one does. */
  stopTask(id: string): Promise<void>;
}

const TITLE_SECONDS = 120;

/** A member's conversations. Each is found only in its own user's database, so nobody else can name it. */
export class Chat {
  readonly #parts: Parts;
  readonly #closing = new AbortController();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  create(
    principal: Principal,
    { agent, project, model = null, title }: NewConversation,
    kind: StoredConversation['kind'] = 'chat',
  ): Conversation {
    const { store, roster, projects } = this.#parts;
    const user = userOf(principal);
    const { id } = roster.get(user, agent ?? roster.defaultFor(user, project !== undefined), 'chat');
    this.#checkModel(model);
    const project_id = project === undefined ? null : projects.at(user, project).id;
    const particulars = { title: title ?? '', titled: title !== undefined, agent: id, model };
    return this.#show(user, store.create(user.id, { kind, project_id, ...particulars }));
  }

  list(
    principal: Principal,
    { project, before, limit }: { project?: string; before?: string; limit: number },
  ): { conversations: Conversation[]; truncated: boolean } {
    const user = userOf(principal);
    const found = this.#parts.store.list(user.id, {
      kind: 'chat',
      projectId: project === undefined ? undefined : this.#parts.projects.at(user, project).id,
      before: before === undefined ? undefined : this.#find(principal, before),
      limit: limit + 1,
    });
    const conversations = found.slice(0, limit).map((each) => this.#show(user, each));
    return { conversations, truncated: found.length > limit };
  }

  get(principal: Principal, id: string): Conversation {
    return this.#show(userOf(principal), this.#find(principal, id));
  }

  /** The last ones before `before`, in order. */
  messages(
    principal: Principal,
    id: string,
    { before, limit }: { before?: number; limit: number },
  ): { messages: Message[]; truncated: boolean } {
    const messages: Message[] = [];
    let size = 0;
    for (const entry of this.#parts.store.entries(this.#find(principal, id), { before, newestFirst: true })) {
      const message = shown(entry);
      messages.push(message);
      size += JSON.stringify(message).length;
      if (messages.length === limit || size > LIMITS.messagePageCharacters) break;
    }
    messages.reverse();
    return { messages, truncated: (messages[0]?.seq ?? 1) > 1 };
  }

  update(principal: Principal, id: string, change: Pick<NewConversation, 'title' | 'model'>): Conversation {
    this.#checkModel(change.model);
    const titled = change.title !== undefined && { titled: true };
    return this.#show(
      userOf(principal),
      this.#parts.store.update(this.#find(principal, id), { ...change, ...titled }),
    );
  }

  async delete(principal: Principal, id: string): Promise<void> {
    const { store, turns } = this.#parts;
    const conversation = this.#find(principal, id);
    await this.#parts.stopTask(id);
    // Another message may come while the last turn ends.
    while (turns.stateOf(id) !== 'idle') await turns.stop(id);
    store.delete(conversation);
    turns.forget(conversation);
  }

  /** Returns once the message is stored. `events` tells what comes of it. */
  async send(principal: Principal, id: string, draft: Draft, signal: AbortSignal): Promise<{ seq: number }> {
    const { store, turns, composer, models } = this.#parts;
    const before = this.#find(principal, id);
    store.requireReadable(before);
    if (before.kind === 'delegation')
      throw new BerthError(
        'invalid_input',
        'This is a delegated task, which takes no messages. Delegate another.',
      );
    turns.requireIdle(id);
    if (draft.text?.trim().toLowerCase() === '/reset')
      return { seq: turns.note(before, notice('reset', 'The assistant starts afresh from here.'), true) };
    const model = models.forChat(before.model);
    const project = this.#show(userOf(principal), before).project ?? undefined;
    const message = await composer.compose(draft, {
      principal,
      conversation: before,
      model,
      project,
      signal,
    });

    // Read again, since it may have been changed or deleted meanwhile.
    const conversation = this.#find(principal, id);
    const terms = { acting: principal.acting, writer: principal.writer, key: keyOf(principal) };
    const { after, done } = turns.start(conversation, terms, signed(message, draft.sender, terms));
    if (conversation.kind === 'scheduled') store.adopt(conversation);
    if (!conversation.title) {
      const opening = gistOf(message).slice(0, 1000).replace(/\s+/g, ' ').trim();
      store.update(conversation, { title: clip(opening, LIMITS.titleCharacters) });
    }
    if (!conversation.titled)
      void done.then((finished) => (finished ? this.#title(conversation) : undefined));
    return { seq: after + 1 };
  }

  events(principal: Principal, id: string, after: number, signal: AbortSignal): AsyncGenerator<ChatEvent> {
    return this.#parts.turns.events(this.#find(principal, id), after, signal);
  }

  async stop(principal: Principal, id: string): Promise<Conversation> {
    await this.#parts.stopTask(this.#find(principal, id).id);
    await this.#parts.turns.stop(id);
    return this.get(principal, id);
  }

  close(): void {
    this.#closing.abort();
    this.#parts.turns.close();
  }

  /** After the first reply and not beside it, since a small box's model answers one request at a time. */
  async #title(conversation: StoredConversation): Promise<void> {
    const { store, system, models, log } = this.#parts;
    try {
      const { title: opening, titled } = store.get(conversation);
      if (titled) return;
      store.update(conversation, { titled: true });
      const [first, second] = store.entries(conversation, { before: 3 });
      const gist = [first, second].flatMap((entry) => (entry ? gistOf(entry) : [])).join('\n\n');
      const model = models.forChat(conversation.model);
      const title = await withDeadline(TITLE_SECONDS, this.#closing.signal, (signal) =>
        system.title(gist, { model, userId: conversation.user_id, signal }),
      );
      if (title && store.get(conversation).title === opening) store.update(conversation, { title });
    } catch (error) {
      log.debug({ cause: withoutQuotes(error) }, 'a conversation keeps its first words as its title');
    }
  }

  #find(principal: Principal, id: string): StoredConversation {
    return this.#parts.store.get({ id, user_id: userOf(principal).id });
  }

  #checkModel(id: string | null | undefined): void {
    if (id && this.#parts.models.get(id).purpose !== 'chat')
      throw new BerthError(
        'invalid_input',
        `${id} is not a model for chat. GET /v1/chat/models lists those that are.`,
      );
  }

  #show(user: User, stored: StoredConversation): Conversation {
    const { id, title, agent, model, project_id, created_at, updated_at } = stored;
    const project = (project_id && this.#parts.projects.pathOf(user, project_id)) || null;
    return { id, title, agent, model, project, state: this.#parts.turns.stateOf(id), created_at, updated_at };
  }
}

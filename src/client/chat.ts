import type { Conversation, NewConversation } from '../chat/chat.ts';
import type { Draft } from '../chat/compose.ts';
import type { Delegation, HistoryQuery } from '../chat/delegation/history.ts';
import type { ChatEvent } from '../chat/feed.ts';
import type { Message } from '../chat/messages.ts';
import type { Skill } from '../skills/skill.ts';
import type { AgentSummary } from '../tools/tool.ts';
import { type Abortable, path, type Transport } from './transport.ts';

export function chatApi(http: Transport) {
  const send = (id: string, json: Draft) =>
    http.json<{ seq: number }>('POST', path`/v1/conversations/${id}/messages`, { json });

  const events = (id: string, { after, signal }: Abortable & { after?: number } = {}) =>
    http.events<ChatEvent>(path`/v1/conversations/${id}/events`, 'done', { query: { after }, signal }, 'GET');

  return {
    chat: {
      /** Those that the user can chat with, the default first. */
      agents: (query: { project?: string } = {}) =>
        http.json<{ agents: AgentSummary[] }>('GET', '/v1/chat/agents', { query }),
      /** Those that a message can call for with a slash. */
      skills: (query: { project?: string } = {}) =>
        http.json<{ skills: Skill[] }>('GET', '/v1/chat/skills', { query }),
    },
    delegations: {
      /** Each is a conversation too: `conversations` reads, follows, stops and deletes it by its id. */
      list: (query: Partial<HistoryQuery> = {}) =>
        http.json<{ delegations: Delegation[]; truncated: boolean }>('GET', '/v1/delegations', {
          query: { ...query },
        }),
    },
    conversations: {
      list: (query: { project?: string; before?: string; limit?: number } = {}) =>
        http.json<{ conversations: Conversation[]; truncated: boolean }>('GET', '/v1/conversations', {
          query,
        }),
      create: (json: NewConversation = {}) => http.json<Conversation>('POST', '/v1/conversations', { json }),
      get: (id: string) => http.json<Conversation>('GET', path`/v1/conversations/${id}`),
      update: (id: string, json: Pick<NewConversation, 'title' | 'model'>) =>
        http.json<Conversation>('PATCH', path`/v1/conversations/${id}`, { json }),
      delete: (id: string) => http.json<{ id: string }>('DELETE', path`/v1/conversations/${id}`),
      messages: (id: string, query: { before?: number; limit?: number } = {}) =>
        http.json<{ messages: Message[]; truncated: boolean }>(
          'GET',
          path`/v1/conversations/${id}/messages`,
          {
            query,
          },
        ),
      /** Begins a turn, which goes on whether or not anybody follows it. */
      send,
      /** The messages after `after`, then the running turn to its end. Leaving the loop stops nothing. */
      events,
      /** Sends a message and follows its turn. */
      async *say(id: string, draft: Draft, { signal }: Abortable = {}): AsyncGenerator<ChatEvent> {
        const { seq } = await send(id, draft);
        yield* events(id, { after: seq - 1, signal });
      },
      stop: (id: string) => http.json<Conversation>('POST', path`/v1/conversations/${id}/stop`),
    },
  };
}

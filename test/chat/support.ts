import { afterAll, beforeAll } from 'vitest';
import type { ModelDefinition } from '../../src/chat/models/model.ts';
import type { ChatEvent, Client, Message } from '../../src/client/index.ts';
import type { Berth } from '../support/berth.ts';
import { ScriptedModel } from './scripted-model.ts';

export const FORMATS = ['openai', 'anthropic'] as const;
export const NEVER = new Promise(() => {});

/** Adds a provider and a model under each format's name. `openai` is the default. */
export async function addModels(berth: Berth, model: ScriptedModel, more: Partial<ModelDefinition> = {}) {
  for (const kind of FORMATS) {
    await berth.admin.providers.set(kind, { kind, base_url: model.url, key: `sk-${kind}-test-key` });
    await berth.admin.models.set(kind, {
      provider: kind,
      name: 'scripted',
      context_tokens: 200_000,
      ...more,
    });
  }
}

/** One model server for a whole file. Call it after `sharedBerth`. */
export function sharedModel(berth: Berth, more: Partial<ModelDefinition> = {}) {
  const model = new ScriptedModel();
  beforeAll(async () => addModels(berth, await model.start(), more));
  afterAll(() => model.close());
  return model;
}

/** One conversation of a test's. */
export class Talk {
  client: Client;
  readonly id: string;

  constructor(client: Client, id: string) {
    this.client = client;
    this.id = id;
  }

  static async begin(client: Client, options: Parameters<Client['conversations']['create']>[0] = {}) {
    // With a title, no model is asked for one while the next test runs.
    return new Talk(client, (await client.conversations.create({ title: 'A test', ...options })).id);
  }

  /** Runs a whole turn. `onEvent` may act on what happens in it. */
  async say(
    draft: string | Parameters<Client['conversations']['send']>[1],
    onEvent?: (event: ChatEvent) => unknown,
  ): Promise<{ events: ChatEvent[]; messages: Message[]; last: Message }> {
    const events = [];
    for await (const event of this.client.conversations.say(
      this.id,
      typeof draft === 'string' ? { text: draft } : draft,
    )) {
      events.push(event);
      await onEvent?.(event);
    }
    const messages = events.flatMap((event) => event.message ?? []);
    return { events, messages, last: messages.at(-1) };
  }

  /** Follows the running turn up to the first event of this type, and leaves. */
  async until<Type extends ChatEvent['type']>(type: Type, after = 0) {
    for await (const event of this.client.conversations.events(this.id, { after }))
      if (event.type === type) return event as Extract<ChatEvent, { type: Type }>;
    throw new Error(`The turn ended with no ${type}: ${JSON.stringify(await this.messages())}`);
  }

  send(text: string) {
    return this.client.conversations.send(this.id, { text });
  }

  async messages(): Promise<Message[]> {
    return (await this.client.conversations.messages(this.id, { limit: 200 })).messages;
  }
}

/** What kind each message is, to compare a conversation's shape. */
export function outline(messages: Message[]): string[] {
  return messages.map((message) => {
    if (message.role === 'tool') return message.error ? `tool ${message.error}` : 'tool';
    return message.role === 'notice' ? message.kind : message.role;
  });
}

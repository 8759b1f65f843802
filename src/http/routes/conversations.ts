import { z } from 'zod';
import type { Chat } from '../../chat/chat.ts';
import type { ChatEvent } from '../../chat/feed.ts';
import { GROUP_DRAFT_FIELDS } from '../../chat/groups/sender.ts';
import { modelIdSchema } from '../../chat/models/model.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Origin } from '../../policy/origin.ts';
import { EventStream } from '../events.ts';
import { originOf } from '../origin.ts';
import { type Route, route } from '../route.ts';

const name = z.string().min(1).max(512);
const count = z.coerce.number().int().min(0);
const limit = count.min(1).max(LIMITS.listedItems);

const changeSchema = z.strictObject({
  title: z.string().trim().min(1).max(LIMITS.titleCharacters).optional(),
  model: modelIdSchema.nullable().optional().describe('Null for the default.'),
});

const path = z.string().min(1).max(LIMITS.pathBytes);
// Not strict, so that what an upload gave can be passed as it is.
const attachment = z.object({ path, name: z.string().max(LIMITS.attachmentNameCharacters).optional() });

const draftSchema = z
  .strictObject({
    ...GROUP_DRAFT_FIELDS,
    text: z.string().default(''),
    attachments: z
      .array(z.union([path, attachment]))
      .max(LIMITS.attachments)
      .default([]),
  })
  .refine(({ text, attachments }) => text.trim() !== '' || attachments.length > 0, {
    path: ['text'],
    message: 'must not be empty, unless a file is attached',
  });

/** `requireOwn` refuses a sandboxed caller, for whom an assistant would be a way out. */
export function conversationRoutes(chat: Chat, requireOwn: (origin: Origin) => void): Route[] {
  const routes = [
    route({
      method: 'GET',
      path: '/v1/conversations',
      needs: 'namespace.read',
      query: z.strictObject({
        project: name.optional(),
        before: name.optional().describe('The id of the last one on the page before.'),
        limit: limit.default(50),
      }),
      handle: ({ principal, query }) => chat.list(principal, query),
    }),
    route({
      method: 'POST',
      path: '/v1/conversations',
      needs: 'namespace.read',
      body: changeSchema.extend({ agent: name.optional(), project: name.optional() }),
      status: 201,
      handle: ({ principal, body }) => chat.create(principal, body),
    }),
    route({
      method: 'GET',
      path: '/v1/conversations/:id',
      needs: 'namespace.read',
      handle: ({ principal, params }) => chat.get(principal, params.id),
    }),
    route({
      method: 'PATCH',
      path: '/v1/conversations/:id',
      needs: 'namespace.read',
      body: changeSchema,
      handle: ({ principal, params, body }) => chat.update(principal, params.id, body),
    }),
    route({
      method: 'DELETE',
      path: '/v1/conversations/:id',
      needs: 'namespace.read',
      async handle({ principal, params: { id } }) {
        await chat.delete(principal, id);
        return { id };
      },
    }),
    route({
      method: 'GET',
      path: '/v1/conversations/:id/messages',
      needs: 'namespace.read',
      query: z.strictObject({ before: count.optional().describe('A `seq`.'), limit: limit.default(100) }),
      handle: ({ principal, params, query }) => chat.messages(principal, params.id, query),
    }),
    route({
      method: 'POST',
      path: '/v1/conversations/:id/messages',
      needs: 'namespace.read',
      body: draftSchema,
      handle: ({ principal, params, body, signal }) => chat.send(principal, params.id, body, signal),
    }),
    route({
      method: 'GET',
      path: '/v1/conversations/:id/events',
      needs: 'namespace.read',
      query: z.strictObject({
        after: count.default(0).describe('The `seq` of the last message that you have.'),
      }),
      async handle({ principal, params, query, outgoing, signal }) {
        const events = chat.events(principal, params.id, query.after, signal);
        const stream = new EventStream<ChatEvent>(outgoing, signal);
        for await (const event of events) {
          stream.send(event);
          await stream.drained();
        }
        outgoing.end();
        return undefined;
      },
    }),
    route({
      method: 'POST',
      path: '/v1/conversations/:id/stop',
      needs: 'namespace.read',
      handle: ({ principal, params }) => chat.stop(principal, params.id),
    }),
  ];
  return routes.map((each) => ({
    ...each,
    handle(request) {
      requireOwn(originOf(request.incoming));
      return each.handle(request);
    },
  }));
}

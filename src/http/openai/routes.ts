import type { TokenUsage } from '../../chat/models/usage.ts';
import type { Relay } from '../../chat/relay/relay.ts';
import { BerthError } from '../../core/errors.ts';
import { newId } from '../../core/ids.ts';
import { LIMITS } from '../../core/limits.ts';
import { storeUpload } from '../../files/uploads.ts';
import { authorize } from '../../policy/capabilities.ts';
import type { Origin } from '../../policy/origin.ts';
import type { Principal } from '../../policy/principal.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { EventStream, SERVER_SENT } from '../events.ts';
import { originOf } from '../origin.ts';
import { type Route, route } from '../route.ts';
import { completionSchema, readMessages } from './request.ts';

interface Parts {
  relay: Relay;
  tools: Pipeline;
  /** Those that this caller may chat with. */
  agentsFor(principal: Principal): { id: string; name: string }[];
  requireOwn(origin: Origin): void;
  /** Logs what its reader cannot be told. */
  explain(failure: unknown): BerthError;
}

/** OpenAI's chat API, in which each agent is a model. */
export function openAiRoutes({ relay, tools, agentsFor, requireOwn, explain }: Parts): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/models',
      needs: 'identified',
      discovery: true,
      makesNoAccount: true,
      handle: ({ principal }) => ({ object: 'list', data: agentsFor(principal).map(asModel) }),
    }),
    route({
      method: 'GET',
      path: '/v1/models/:id',
      needs: 'identified',
      discovery: true,
      makesNoAccount: true,
      handle({ principal, params }) {
        const agent = agentsFor(principal).find(({ id }) => id === params.id);
        if (!agent) throw new BerthError('not_found', 'You have no such agent. GET /v1/models lists yours.');
        return asModel(agent);
      },
    }),
    route({
      method: 'POST',
      path: '/v1/chat/completions',
      needs: 'namespace.read',
      body: completionSchema,
      bodyBytes: () => LIMITS.contentBodyBytes,
      async handle({ principal, body, incoming, outgoing, signal }) {
        const origin = originOf(incoming);
        requireOwn(origin);
        // OpenAI's clients repeat a failed request by themselves, and so would repeat its commands.
        outgoing.setHeader('x-should-retry', 'false');
        const { briefing, history, text, files: enclosed } = readMessages(body.messages);
        const attachments = [];
        for (const { name, bytes } of enclosed) {
          authorize(principal, 'namespace.write');
          const like = { tool: 'write_file', arguments: { name }, origin, signal } as const;
          attachments.push(
            await tools.within(principal, like, ({ files }) => storeUpload(files, name, [bytes])),
          );
        }
        const exchange = { agent: body.model, briefing, history, draft: { text, attachments }, signal };
        const head = { id: `chatcmpl-${newId()}`, created: Math.floor(Date.now() / 1000), model: body.model };

        if (!body.stream) {
          const reply = await relay.answer(principal, { ...exchange, atOnce: true, onPiece() {} });
          const message = { role: 'assistant', content: reply.text };
          const choices = [{ index: 0, message, finish_reason: 'stop' }];
          return { ...head, object: 'chat.completion', choices, usage: usageOf(reply.usage) };
        }

        const stream = new EventStream(outgoing, signal, SERVER_SENT);
        const chunk = (more: object): void =>
          stream.send({ ...head, object: 'chat.completion.chunk', ...more });
        let role: string | undefined = 'assistant';
        const change = (delta: object, finish_reason: string | null = null): void => {
          chunk({ choices: [{ index: 0, delta: { role, ...delta }, finish_reason }] });
          role = undefined;
        };
        try {
          const { usage } = await relay.answer(principal, {
            ...exchange,
            atOnce: false,
            onPiece({ type, delta }) {
              change(type === 'text' ? { content: delta } : { reasoning_content: delta });
              return stream.drained();
            },
          });
          change({}, 'stop');
          if (body.stream_options?.include_usage) chunk({ choices: [], usage: usageOf(usage) });
        } catch (failure) {
          if (!outgoing.headersSent || outgoing.destroyed) throw failure;
          const { code, message } = explain(failure);
          stream.send({ error: { code, message } });
        }
        outgoing.end('data: [DONE]\n\n');
        return undefined;
      },
    }),
  ];
}

function asModel({ id, name }: { id: string; name: string }) {
  return { id, name, object: 'model', created: 0, owned_by: 'berth' };
}

function usageOf({ input_tokens, cached_tokens, output_tokens }: TokenUsage) {
  return {
    prompt_tokens: input_tokens,
    completion_tokens: output_tokens,
    total_tokens: input_tokens + output_tokens,
    prompt_tokens_details: { cached_tokens },
  };
}

import { z } from 'zod';
import { userOf } from '../../policy/capabilities.ts';
import type { Origin } from '../../policy/origin.ts';
import { Commands, type LiveOutput, SIGNALS } from '../../runtime/commands.ts';
import type { Computer } from '../../runtime/computer.ts';
import type { CommandData } from '../../tools/command-result.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { EventStream } from '../events.ts';
import { like } from '../like-tool.ts';
import { originOf } from '../origin.ts';
import { type Route, route } from '../route.ts';

export type ExecEvent<Bytes = string> =
  | { type: 'start'; process_id: string }
  /** On the wire, `data` is base64. */
  | { type: 'stdout' | 'stderr'; data: Bytes }
  | { type: 'exit'; result: CommandData };

export type ExecSignal = (typeof SIGNALS)[number];

/** `execute_cmd` with live streams. Input and signals are requests of their own, so Ctrl-C never queues. */
export function execRoutes(
  pipeline: Pipeline,
  computerFor: (userId: string, origin: Origin) => Promise<Computer>,
): Route[] {
  return [
    route({
      method: 'POST',
      path: '/v1/exec',
      needs: 'command.run',
      body: z.unknown(),
      async handle({ principal, body, incoming, outgoing, signal }) {
        const events = new EventStream<ExecEvent>(outgoing, signal);
        const live: LiveOutput = {
          onStart: (id) => events.send({ type: 'start', process_id: id }),
          onOutput(type, data) {
            events.send({ type, data: data.toString('base64') });
            return events.drained();
          },
        };
        const { data } = await pipeline.call(principal, 'execute_cmd', body, {
          origin: originOf(incoming),
          signal,
          live,
        });
        return events.end({ type: 'exit', result: data });
      },
    }),
    route({
      method: 'POST',
      path: '/v1/exec/:id/stdin',
      needs: 'command.run',
      query: z.strictObject({ close: z.stringbool().default(false) }),
      async handle(request) {
        const { principal, params, query, incoming, signal } = request;
        pipeline.permitSequel(principal, like('execute_cmd', request));
        const commands = new Commands(await computerFor(userOf(principal).id, originOf(incoming)), signal);
        const input = incoming.iterator({ destroyOnReturn: false });
        await commands.write(params.id, input, { close: query.close, timeout: null });
        return {};
      },
    }),
    route({
      method: 'POST',
      path: '/v1/exec/:id/signal',
      needs: 'command.run',
      body: z.strictObject({ signal: z.enum(SIGNALS) }),
      async handle({ principal, params, body, incoming }) {
        const computer = await computerFor(userOf(principal).id, originOf(incoming));
        await new Commands(computer).signal(params.id, body.signal);
        return {};
      },
    }),
  ];
}

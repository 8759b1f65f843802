import { z } from 'zod';
import type { Connectors } from '../../connectors/connectors.ts';
import { connectorNameSchema, definitionSchema } from '../../connectors/definition.ts';
import type { ConnectorStatus } from '../../connectors/status.ts';
import { validate } from '../../core/validate.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import type { Placement } from '../../tools/placement.ts';
import { EVENTS_TYPE, EventStream } from '../events.ts';
import { like } from '../like-tool.ts';
import { originOf } from '../origin.ts';
import { type Route, route } from '../route.ts';

export type ConnectorEvent = { type: 'progress'; message: string } | ({ type: 'done' } & ConnectorStatus);

const paramsSchema = z.object({ name: connectorNameSchema });

export function connectorRoutes(connectors: Connectors, tools: Pipeline, placement: Placement): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/connectors',
      needs: 'identified',
      handle: ({ principal }) => ({ connectors: connectors.list(principal) }),
    }),
    route({
      method: 'GET',
      path: '/v1/connectors/:name',
      needs: 'identified',
      handle: ({ principal, params }) => connectors.status(principal, params.name),
    }),
    route({
      method: 'PUT',
      path: '/v1/connectors/:name',
      needs: 'admin',
      body: definitionSchema,
      handle: ({ principal, params, body }) =>
        connectors.save(principal, validate(paramsSchema, params).name, body),
    }),
    route({
      method: 'DELETE',
      path: '/v1/connectors/:name',
      needs: 'admin',
      handle: ({ principal, params }) => connectors.delete(principal, params.name),
    }),
    route({
      method: 'POST',
      path: '/v1/connectors/:name/on',
      needs: 'command.run',
      async handle(request) {
        const { principal, params, incoming, outgoing, signal } = request;
        placement.requireOwn(originOf(incoming));
        // It installs packages and runs a program.
        if (connectors.status(principal, params.name).kind === 'stdio')
          tools.permit(principal, like('execute_cmd', request));
        if (!incoming.headers.accept?.includes(EVENTS_TYPE))
          return connectors.turnOn(principal, params.name, { signal });
        const events = new EventStream<ConnectorEvent>(outgoing, signal);
        const progress = (message: string): void => events.send({ type: 'progress', message });
        const status = await connectors.turnOn(principal, params.name, { signal, progress });
        return events.end({ type: 'done', ...status });
      },
    }),
    route({
      method: 'POST',
      path: '/v1/connectors/:name/off',
      needs: 'command.run',
      handle({ principal, params, incoming }) {
        placement.requireOwn(originOf(incoming));
        return connectors.turnOff(principal, params.name);
      },
    }),
  ];
}

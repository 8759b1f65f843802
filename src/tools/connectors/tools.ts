import { z } from 'zod';
import type { Connectors } from '../../connectors/connectors.ts';
import type { ListedTool } from '../../connectors/listing.ts';
import { connectorOf } from '../../core/connector-names.ts';
import type { User } from '../../policy/principal.ts';
import type { Tool } from '../tool.ts';
import { connectorResult } from './result.ts';

const made = new WeakMap<ListedTool, Tool>();

/** The tools of the connectors that a member has on, by name. */
export function connectorTools(connectors: Connectors, user: User): Tool[] {
  return connectors.toolsOf(user).map(asTool);
}

/** Those of one connector. Throws, with the reason, if the member cannot use it. */
export function toolsOfConnector(connectors: Connectors, user: User, name: string): Tool[] {
  return connectors.toolsIn(user, name).map(asTool);
}

function asTool(listed: ListedTool): Tool {
  const tool = made.get(listed) ?? define(listed);
  made.set(listed, tool);
  return tool;
}

function define(listed: ListedTool): Tool<string, z.ZodType<Record<string, unknown>>> {
  const { name, description, schema } = listed;
  const connector = connectorOf(name) ?? '';
  const required: unknown[] = Array.isArray(schema.required) ? schema.required : [];
  return {
    name,
    description,
    needs: 'command.run',
    // Whatever the server says of it, since nothing checks that.
    effect: 'changes',
    openWorld: true,
    schema,
    // The server checks the arguments. A null for one that is optional means that it is left out.
    input: z
      .record(z.string(), z.unknown())
      .transform((input) =>
        Object.fromEntries(
          Object.entries(input).filter(([key, value]) => value !== null || required.includes(key)),
        ),
      ),
    async run(input, { connectors, user, origin: { agent, callers = [] }, signal }) {
      const { answer, clean } = await connectors.call(
        { user, name: connector, agents: [agent, ...callers], signal },
        listed,
        input,
      );
      return connectorResult(connector, answer, clean);
    },
  };
}

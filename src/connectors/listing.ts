import { hash } from 'node:crypto';
import { z } from 'zod';
import { clip } from '../core/clip.ts';
import { JOINT } from '../core/connector-names.ts';
import { BerthError } from '../core/errors.ts';
import { KIB, LIMITS } from '../core/limits.ts';
import type { Outline } from './definition.ts';
import { jsonOf } from './json.ts';
import { portableSchema } from './schema.ts';

export interface ListedTool {
  /** As models and rules know it. */
  name: string;
  /** As its server knows it. */
  original: string;
  description: string;
  schema: Record<string, unknown>;
  /** The server's own schema, if that asks for arguments to be repeated in HTTP headers. */
  mirrored?: Record<string, unknown>;
}

export interface Listing {
  /** By name. */
  tools: ListedTool[];
  /** What is not offered, and why. */
  left_out: string[];
}

const LONGEST_NAME = 64;
/** Of a description or a schema, before it is reduced. */
const LONGEST_SENT = 4 * LIMITS.connectorSchemaBytes;
const HASH_LENGTH = 8;
const MOST_REASONS = 20;

const offeredSchema = z.object({
  name: z.string().min(1).max(256),
  description: z.string().catch(''),
  inputSchema: z.record(z.string(), z.unknown()).catch({}),
});

/** What a server says of its tools, bounded and fit for any model. Its order makes no difference. */
export function listingOf(
  { name: connector, tools: chosen }: Pick<Outline, 'name' | 'tools'>,
  offered: unknown[],
  clean: (text: string) => string,
): Listing {
  const all = offered.flatMap((each) => offeredSchema.safeParse(each).data ?? []);
  const wanted = all.filter(({ name }) => chosen?.includes(name) ?? true);
  if (wanted.length > LIMITS.connectorTools) {
    throw new BerthError(
      'too_large',
      `The connector ${connector} has ${wanted.length} tools, and ${LIMITS.connectorTools} is the most. ` +
        'An admin can name those to offer in its "tools".',
    );
  }
  const tools = new Map<string, ListedTool>();
  const absent = (chosen ?? []).filter((name) => !all.some((tool) => tool.name === name));
  const reasons = absent.map((name) => `${name}: the server has no such tool`);
  if (all.length < offered.length) reasons.push(`${offered.length - all.length} with no usable name`);
  for (const { name: original, description, inputSchema } of wanted) {
    const name = toolName(connector, original);
    const json = jsonOf(inputSchema) ?? '';
    const sent = json.length <= LONGEST_SENT ? json : '';
    const schema = sent ? portableSchema(inputSchema, clean) : undefined;
    if (tools.has(name)) reasons.push(`${name}: listed twice`);
    else if (sent && !schema) reasons.push(`${name}: it needs an argument whose name models do not take`);
    else if (!schema || JSON.stringify(schema).length > LIMITS.connectorSchemaBytes)
      reasons.push(`${name}: its schema is over ${LIMITS.connectorSchemaBytes / KIB} KiB`);
    else {
      tools.set(name, {
        name,
        original,
        description: clip(
          clean(description.slice(0, LONGEST_SENT)) || `A tool of ${connector}.`,
          LIMITS.connectorDescriptionCharacters,
        ),
        schema,
        ...(sent.includes('"x-mcp-header"') && { mirrored: inputSchema }),
      });
    }
  }
  return {
    tools: [...tools.values()].sort((a, b) => (a.name < b.name ? -1 : 1)),
    left_out: reasons.sort().slice(0, MOST_REASONS),
  };
}

/** One that must be changed ends in a hash of the original, so that it does not depend on its neighbours. */
function toolName(connector: string, original: string): string {
  const name = connector + JOINT + original;
  if (/^[\w-]+$/.test(name) && name.length <= LONGEST_NAME) return name;
  const start = name.replace(/[^\w-]/g, '_').slice(0, LONGEST_NAME - HASH_LENGTH - 1);
  return `${start}_${hash('sha256', original).slice(0, HASH_LENGTH)}`;
}

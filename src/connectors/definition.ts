import { z } from 'zod';
import { CONNECTOR_NAME } from '../core/connector-names.ts';
import { BerthError } from '../core/errors.ts';
import { newId } from '../core/ids.ts';
import { KIB, LIMITS } from '../core/limits.ts';
import { formatSpec, parseSpec } from '../packages/spec.ts';
import { hostOf } from '../secrets/hosts.ts';

/** Stands for a value of the member's own. */
export const PLACEHOLDER = /\$\{([A-Za-z_]\w{0,127})\}/g;

const word = z.string().refine((text) => !text.includes('\0'), 'must not hold a NUL character');
// With these, bash would skip the start-up file that gives it its command.
const BREAKS_THE_SHELL = /^(POSIXLY_CORRECT|POSIX_PEDANTIC|SHELLOPTS)$/;
const OWN_HEADER =
  /^(host|connection|keep-alive|upgrade|expect|transfer-encoding|content-length|mcp-session-id)$/i;

export const connectorNameSchema = z
  .string()
  .toLowerCase()
  .regex(
    CONNECTOR_NAME,
    'use up to 24 letters and digits, from a letter on, with single - or _ between them',
  );

export const definitionSchema = z.strictObject({
  description: z.string().max(300).default(''),
  command: word.min(1).max(4096).optional(),
  args: z.array(word).max(100).optional(),
  env: z
    .record(
      z
        .string()
        .regex(/^[A-Za-z_]\w{0,127}$/, 'is not a valid variable name')
        .refine((name) => !BREAKS_THE_SHELL.test(name), 'cannot be set here'),
      word,
    )
    .optional(),
  dependencies: z.array(z.string()).max(LIMITS.specsPerRequest).optional(),
  url: z.string().trim().max(8000).optional(),
  headers: z
    .record(
      z
        .string()
        .regex(/^[\w-]{1,128}$/, 'is not a valid header name')
        .refine((name) => !OWN_HEADER.test(name), 'is set by Berth'),
      z.string().regex(/^[ -~]*$/, 'use printable ASCII on one line'),
    )
    .optional(),
  /** The server's own names of the tools to offer. Without it, all. */
  tools: z.array(z.string().min(1).max(256)).min(1).max(LIMITS.connectorTools).optional(),
  /** Seconds, for one call. */
  timeout: z.int().min(1).max(LIMITS.maxTimeoutSeconds).default(LIMITS.defaultTimeoutSeconds),
  /** In place of `url`, `env` and `headers`, which no route gives back. */
  keep_values: z.boolean().optional(),
});

export type ConnectorDefinition = z.input<typeof definitionSchema>;

/** All of a connector that is not sealed. */
export interface Outline {
  name: string;
  kind: 'stdio' | 'remote';
  description: string;
  /** New at each save. */
  revision: string;
  /** The command and its arguments. */
  words: string[];
  dependencies: string[];
  /** Of the address, spelt as in a secret's grant. */
  host: string | null;
  /** The names of its variables or headers. */
  keys: string[];
  /** The names of the values that each member must have. */
  needs: string[];
  tools: string[] | null;
  timeout: number;
}

export interface Values {
  url?: string;
  /** Variables or headers. */
  pairs: Record<string, string>;
}

/** Checks what the schema cannot, and parts what may be shown from what is sealed. */
export function splitDefinition(
  name: string,
  definition: z.output<typeof definitionSchema>,
): { outline: Outline; values: Values } {
  const { description, command, args, env, dependencies, url, headers, tools, timeout } = definition;
  if (JSON.stringify(definition).length > LIMITS.connectorDefinitionBytes) {
    const most = LIMITS.connectorDefinitionBytes / KIB;
    throw new BerthError('too_large', `A connector's definition may have ${most} KiB. Shorten its values.`);
  }
  if ((command === undefined) === (url === undefined))
    throw invalid("Give either command, for a server in each member's computer, or url, for a remote one.");
  if (command && headers) throw invalid('headers: only a remote connector has them; use env');
  if (!command && (args ?? env ?? dependencies))
    throw invalid('A remote connector has no args, env or dependencies. Use headers.');

  const words = command ? [command, ...(args ?? [])] : [];
  const pairs = env ?? headers ?? {};
  const named = [...words, ...Object.values(pairs)].flatMap((text) => [...text.matchAll(PLACEHOLDER)]);
  return {
    outline: {
      name,
      kind: command ? 'stdio' : 'remote',
      description,
      revision: newId(),
      words,
      dependencies: (dependencies ?? []).map(dependencyOf),
      host: url === undefined ? null : hostIn(url),
      keys: Object.keys(pairs),
      needs: [...new Set(named.flatMap((match) => match[1] ?? []))].sort(),
      tools: tools ?? null,
      timeout,
    },
    values: { url, pairs },
  };
}

/** All of the stored values or none, or a new address would be a way to read a stored header. */
export function withKeptValues(
  definition: z.output<typeof definitionSchema>,
  { kind, values }: { kind: Outline['kind']; values: Values | undefined },
): z.output<typeof definitionSchema> {
  if ([definition.url, definition.env, definition.headers].some((given) => given !== undefined))
    throw invalid('keep_values: leave out url, env and headers, or give them all again without it');
  if (!values) throw invalid('keep_values: the stored values no longer open; give them again');
  return kind === 'remote'
    ? { ...definition, url: values.url, headers: values.pairs }
    : { ...definition, env: values.pairs };
}

function dependencyOf(text: string): string {
  const spec = parseSpec(text);
  if (spec.kind !== 'github') return formatSpec(spec);
  throw invalid('dependencies: a github: tool belongs to the whole box; add it with `berth package install`');
}

function hostIn(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw invalid('url: expected an http or https address, such as https://example.com/mcp');
  if (url.username || url.password) throw invalid('url: put the password in an Authorization header');
  if (text.search(PLACEHOLDER) >= 0) throw invalid("url: a member's own value can go only in a header");
  const host = hostOf(url.origin);
  if (host) return host;
  throw invalid('url: its host is not a valid name');
}

function invalid(message: string): BerthError {
  return new BerthError('invalid_input', message);
}

import { z } from 'zod';
import type { Role, Scope } from '../../core/roles.ts';
import { type Capability, can } from '../../policy/capabilities.ts';
import type { Principal } from '../../policy/principal.ts';
import { EVENTS_TYPE } from '../events.ts';
import type { Route } from '../route.ts';
import { ACTING_HEADERS, ORIGIN_HEADERS } from './common.ts';
import { jsonSchemaOf, type Note } from './notes.ts';
import type { Answer, Content, Operation, Parameter } from './shapes.ts';

/** The router's `:name`, which may have a pattern in braces after it. */
const PARAMETER = /:(\w+)(?:\{[^}]*\})?/g;

export function operationOf(route: Route, note: Note): Operation {
  const { path, needs } = route;
  const acts = needs !== 'nothing' && can({ ...caller('operator'), acting: true }, needs);
  const headers = acts ? [...ACTING_HEADERS, ...(DOES_TOOL_WORK.test(path) ? ORIGIN_HEADERS : [])] : [];
  return {
    operationId: idOf(route),
    tags: [/^\/v1\/([^/]+)/.exec(path)?.[1] ?? 'service'],
    summary: note.summary,
    description: [note.description, whoMay(needs)].filter(Boolean).join('\n\n'),
    ...(needs === 'nothing' && { security: [] }),
    parameters: [
      ...[...path.matchAll(PARAMETER)].map(
        ([, name = '']): Parameter => ({ name, in: 'path', required: true, schema: { type: 'string' } }),
      ),
      ...queryOf(route),
      ...(note.headers ?? []),
      ...headers.map(({ name }) => ({ $ref: `#/components/parameters/${name}` })),
    ],
    requestBody: bodyOf(note.body ?? route.body, note.takes),
    responses: {
      ...(note.upgrades
        ? { 101: { description: note.upgrades } }
        : { [route.status ?? 200]: answerOf(note) }),
      ...note.answers,
      default: { $ref: '#/components/responses/Refusal' },
    },
  };
}

export function templateOf(path: string): string {
  return path.replace(PARAMETER, '{$1}');
}

const DOES_TOOL_WORK =
  /^\/mcp$|^\/v1\/(tools|exec|files|trash|snapshots|restores|memory|skills|packages|schedules)\b/;

/** `GET /v1/users/:username` is `get_users_by_username`. */
function idOf({ method, path }: Route): string {
  const words =
    path
      .replace(/^\/v1\//, '')
      .replace(PARAMETER, 'by/$1')
      .match(/[a-z0-9]+/gi) ?? [];
  return [method.toLowerCase(), ...words].join('_');
}

function caller(role: Role, scopes: Scope[] = []): Principal {
  return {
    user: { id: '', username: '', role, group: '', active: true, created_at: '' },
    scopes,
    acting: false,
  };
}

/** Found by asking the capability check itself. */
function whoMay(needs: Capability | 'nothing'): string {
  if (needs === 'nothing') return 'Needs no key.';
  if (needs === 'identified') return 'Needs a key or a sign-in. What it allows may depend on the role.';
  if (needs === 'app.consent') return 'Needs a sign-in by password or as a paired device.';
  if (needs === 'app.manage')
    return "Needs an app's key with no user header, or an admin who names the `app`.";
  if (can(caller('viewer'), needs)) return 'Needs a user of any role.';
  if (can(caller('operator'), needs)) return 'Needs an operator or an admin.';
  if (can(caller('admin', ['admin']), needs)) return 'Needs the `admin` scope.';
  if (can({ ...caller('admin', ['admin']), onBox: true }, needs)) return 'Needs the key on the box itself.';
  return `Needs the \`${needs}\` capability.`;
}

function queryOf({ query }: Route): Parameter[] {
  const { properties = {}, required = [] } = query ? jsonSchemaOf(query) : {};
  return Object.entries(properties).map(([name, schema]) => {
    const field = query instanceof z.ZodObject ? query.shape[name] : undefined;
    // Text on the wire, but a generated client should take a boolean.
    const isFlag = field?.safeParse('false').data === false;
    return {
      name,
      in: 'query',
      required: required.includes(name),
      schema: { ...(typeof schema === 'object' && schema), ...(isFlag && { type: 'boolean' }) },
    };
  });
}

function bodyOf(body: z.ZodType | undefined, takes: string | undefined): Operation['requestBody'] {
  if (takes) return { required: true, content: bytes(takes) };
  // No body counts as {}.
  const required = !body?.safeParse({}).success;
  return body && { required, content: { 'application/json': { schema: jsonSchemaOf(body) } } };
}

function answerOf({ json, event, gives }: Note): Answer {
  if (gives) return { description: 'Raw bytes, streamed.', content: bytes(gives) };
  const content: Content = json ? { 'application/json': { schema: json } } : {};
  if (!event) return { description: 'Done.', content: json ? content : { '*/*': {} } };
  content[EVENTS_TYPE] = {
    schema: { anyOf: [...(event.anyOf ?? [event]), { $ref: '#/components/schemas/ErrorEvent' }] },
  };
  const stream =
    'one JSON event a line; the schema is that of a line. Empty lines keep the connection alive.';
  return {
    description: json ? `JSON, or with \`Accept: ${EVENTS_TYPE}\` ${stream}` : `A stream of ${stream}`,
    content,
  };
}

function bytes(type: string): Content {
  return { [type]: { schema: { type: 'string', format: 'binary' } } };
}

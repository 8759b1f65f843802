import { ERROR_STATUS } from '../../core/errors.ts';
import type { Schema } from './replies.ts';
import type { Answer, Document, Parameter } from './shapes.ts';

export function header(name: string, description: string): Parameter {
  return { name, in: 'header', description, schema: { type: 'string' } };
}

/** Every route that can be called for somebody else takes these. */
export const ACTING_HEADERS = [
  header('X-Berth-User', 'Act for this username. The key needs the `act_for_any_user` scope.'),
  header(
    'X-User-Id',
    "Act for the calling app's own user, who gets an account on first use. The key needs the `act_for_users` scope.",
  ),
  header(
    'X-Berth-Group-Chat',
    "Act for the calling app's group chat, which gets an account on first use. The key needs the `act_for_users` scope.",
  ),
];

/** Every route that does a tool's work takes these. */
export const ORIGIN_HEADERS = [
  header('X-Berth-Agent', 'The agent that makes the call.'),
  header('X-Berth-Conversation', 'Any id of yours for the conversation that the call belongs to.'),
  header(
    'X-Berth-Sandbox',
    'Run the call in a sandbox: `on`, or settings such as `scope=agent, workspace=ro`.',
  ),
];

export const SECURITY_SCHEMES: Document['components']['securitySchemes'] = {
  key: { type: 'http', scheme: 'bearer', description: 'Send `Authorization: Bearer berth_<32 hex>`.' },
  cookie: {
    type: 'apiKey',
    in: 'cookie',
    name: 'berth-INSTALLATION',
    description:
      "`POST /v1/sign-in` sets a cookie for pages on Berth's own origin. Its name ends in the installation's id, and behind TLS begins with `__Host-`.",
  },
};

const CODES = Object.entries(ERROR_STATUS).map(([code, status]) => `\`${code}\` ${status}`);

const error: Schema = {
  type: 'object',
  required: ['code', 'message'],
  properties: {
    // No enum, which would make a generated client refuse a new code.
    code: { type: 'string', description: `Later versions may add to these: ${CODES.join(', ')}.` },
    message: { type: 'string', description: 'The cause and the next move, for a person or a model.' },
    details: {
      type: 'object',
      additionalProperties: true,
      properties: {
        retry_after: { type: 'number', description: 'With `rate_limited`: the seconds to wait.' },
        approval_id: { type: 'string', description: 'With `approval_required`.' },
        link: { type: 'string', description: 'With `approval_required`: the page where a person decides.' },
        expires_at: { type: 'string', description: 'With `approval_required`.' },
      },
    },
  },
};

export const ERROR_SCHEMAS: Record<string, Schema> = {
  Error: { type: 'object', required: ['error'], properties: { error } },
  ErrorEvent: {
    type: 'object',
    description: 'The last line of an event stream that fails after its first event.',
    required: ['type', 'error'],
    properties: { type: { type: 'string', const: 'error' }, error },
  },
};

export const REFUSAL: Answer = {
  description: 'A refusal or a failure.',
  headers: {
    'Retry-After': {
      description: 'With 429, where the wait is known: seconds.',
      schema: { type: 'integer' },
    },
  },
  content: { 'application/json': { schema: { $ref: '#/components/schemas/Error' } } },
};

import { z } from 'zod';
import { binarySchema } from '../../secrets/binaries.ts';
import { newSecretSchema } from '../../secrets/secret.ts';
import { executeCmd } from '../../tools/execute-cmd.ts';
import { header } from './common.ts';
import type { Reply, Schema } from './replies.ts';
import type { Answer, Parameter } from './shapes.ts';

/** What neither a route's declaration nor its handler's type can tell. */
export interface Note extends Reply {
  summary?: string;
  description?: string;
  /** For a route that leaves the check of its body to the part that it calls. */
  body?: z.ZodType;
  /** The media type of a body of raw bytes. */
  takes?: string;
  /** The media type of a reply of raw bytes. */
  gives?: string;
  /** For a WebSocket: what goes over it. */
  upgrades?: string;
  headers?: Parameter[];
  answers?: Record<number, Answer>;
}

/** As a caller writes it, before defaults and conversions. */
export function jsonSchemaOf(type: z.ZodType): Schema {
  const { $schema: _, ...schema } = z.toJSONSchema(type, { io: 'input', unrepresentable: 'any' });
  return schema;
}

const BYTES = 'application/octet-stream';

// Its handler writes JSON that was serialised beforehand, so it has no type to read.
const prompt = z.object({
  prefix: z.string().describe('Send it first, where the provider can cache it.'),
  tail: z.string().describe('The time and any pending restart. Put it after the conversation.'),
});

export const NOTES: Record<string, Note> = {
  'GET /openapi.json': { json: { type: 'object' } },
  'POST /mcp': {
    description: 'JSON-RPC over the Streamable HTTP transport. Use an MCP client.',
    answers: {
      200: { description: 'The reply.', content: { 'application/json': {}, 'text/event-stream': {} } },
      202: { description: 'A notification was taken.' },
    },
  },
  'GET /v1/prompt': { json: jsonSchemaOf(prompt) },
  'POST /v1/exec': {
    description: 'Output is live and uncut, and its `data` is base64. Hanging up ends the command.',
    body: executeCmd.input,
  },
  'GET /metrics': { gives: 'text/plain' },
  'POST /v1/exec/:id/stdin': { takes: BYTES },
  'GET /v1/terminals/:id/socket': {
    upgrades:
      "Binary frames are the terminal's bytes. Text frames are JSON: `resize`, `pause` and `resume` from you, and a last `exit` or `error` from Berth.",
    description: 'With `?auth=frame`, the key comes in a first frame, `{"type":"auth","token":"berth_…"}`.',
  },
  'PUT /v1/secrets/:name': { body: newSecretSchema },
  'PUT /v1/secret-binaries/:name': { body: binarySchema.partial() },
  'POST /v1/skills': { takes: 'application/zip' },
  'GET /v1/files/zip': { gives: 'application/zip' },
  'GET /v1/files/frame': { gives: 'text/html' },
  'GET /v1/files/content': {
    gives: '*/*',
    headers: [
      header('Range', 'One range of bytes.'),
      header('If-Range', 'Send the range only if the file still has this ETag, or else the whole file.'),
      header('If-None-Match', 'Answer 304 if the file still has this ETag.'),
    ],
    answers: {
      206: { description: 'The range that was asked for.', content: { '*/*': {} } },
      304: { description: 'The file has not changed.' },
    },
  },
  'POST /v1/uploads': { takes: BYTES },
  'PUT /v1/files/content': {
    takes: BYTES,
    headers: [
      header('If-Match', 'Write only if the file still has this ETag.'),
      header('If-None-Match', 'With `*`, write only if there is no such file.'),
    ],
  },
};

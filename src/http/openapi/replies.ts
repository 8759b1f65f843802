import { existsSync, readFileSync } from 'node:fs';
import type { z } from 'zod';
import { packagePath } from '../../core/package.ts';

export type Schema = z.core.JSONSchema.JSONSchema;

/** With neither, the handler writes bytes of its own. */
export interface Reply {
  json?: Schema;
  /** One line of an event stream. */
  event?: Schema;
}

export interface Replies {
  /** By method and path, as the route declares them. Each tool has an entry of its own. */
  routes: Record<string, Reply>;
  schemas: Record<string, Schema>;
}

/** The build writes it from the handlers' types (scripts/build), so it cannot drift from them. */
export const REPLIES_FILE = packagePath('dist/http/openapi/replies.json');

/** After a bare `tsc` there is no such file, and the document leaves the replies' shapes open. */
export function loadReplies(): Replies {
  return existsSync(REPLIES_FILE)
    ? JSON.parse(readFileSync(REPLIES_FILE, 'utf8'))
    : { routes: {}, schemas: {} };
}

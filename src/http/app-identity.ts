import { isUtf8 } from 'node:buffer';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { unescape as percentDecoded } from 'node:querystring';
import { type AppIdentity, isUnfilled } from '../accounts/app-identity.ts';
import { isDialect } from './open-terminal/base.ts';

/** From X-User-Id, or else from the headers that Open WebUI adds to all its calls when it is set to. */
export function appIdentityOf(headers: IncomingHttpHeaders): AppIdentity | undefined {
  const own = headers['x-user-id']?.toString();
  const forwarded = headers['x-berth-user'] ? undefined : headers['x-openwebui-user-id']?.toString();
  const id = own === undefined || isUnfilled(own) ? (forwarded ?? own) : own;
  if (id === undefined) return undefined;
  return {
    id: decoded(id),
    name: percentDecoded(String(headers['x-openwebui-user-name'] ?? '')),
    email: String(headers['x-openwebui-user-email'] ?? ''),
  };
}

export function groupChatOf(headers: IncomingHttpHeaders): string | undefined {
  const id = headers['x-berth-group-chat']?.toString();
  return id && decoded(id);
}

export function isForChatApps({ url = '' }: IncomingMessage): boolean {
  const [path = ''] = url.split('?');
  return /^\/(mcp|v1\/models(\/[^/]+)?|v1\/chat\/completions)$/.test(path) || isDialect(path);
}

/** Node reads a header as Latin-1, and a path as UTF-8. An id must name the same person in both. */
function decoded(value: string): string {
  const bytes = Buffer.from(value, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : value;
}

import type { z } from 'zod';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { WEB_PAGE } from './faults.ts';
import type { Endpoint } from './model.ts';

/** A GET, or with `json` a POST. `path` is relative to the address. It throws what `faultOf` reads. */
export async function requestJson<Reply>(
  { kind, base_url, key, fetch }: Endpoint,
  path: string,
  shape: z.ZodType<Reply>,
  { json, signal }: { json?: object; signal: AbortSignal },
): Promise<Reply> {
  const headers: Record<string, string> = json ? { 'content-type': 'application/json' } : {};
  if (kind === 'anthropic')
    Object.assign(headers, { 'anthropic-version': '2023-06-01', 'x-api-key': key ?? '' });
  else if (key) headers.authorization = `Bearer ${key}`;
  const response = await fetch(new URL(path, `${base_url}/`), {
    method: json ? 'POST' : 'GET',
    body: json && JSON.stringify(json),
    headers,
    signal,
  });
  const body = await read(response);
  if (!response.ok) {
    throw Object.assign(new Error(response.statusText), {
      statusCode: response.status,
      responseHeaders: Object.fromEntries(response.headers),
      responseBody: body,
    });
  }
  try {
    return shape.parse(JSON.parse(body));
  } catch {
    throw Object.assign(new Error('its reply is not in the format of the API'), { code: WEB_PAGE });
  }
}

async function read({ body }: Response): Promise<string> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of body ?? []) {
    size += piece.length;
    if (size > LIMITS.providerReplyBytes)
      throw new BerthError(
        'model_failed',
        `The provider sent over ${LIMITS.providerReplyBytes} bytes in one reply.`,
      );
    pieces.push(piece);
  }
  return Buffer.concat(pieces).toString();
}

import { clip } from '../../core/clip.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Endpoint } from './model.ts';

export interface Fault {
  error: BerthError;
  /** Another try may work. */
  passing: boolean;
  /** How long the provider has asked to be left alone. */
  waitMs?: number;
}

/** The fields of the SDK's APICallError, and of an error that comes inside a stream. */
interface Reported {
  statusCode?: unknown;
  code?: unknown;
  type?: unknown;
  message?: unknown;
  responseBody?: unknown;
  responseHeaders?: Record<string, string>;
  cause?: unknown;
}

// No status sets an overflow apart from other bad requests, so only each server's words do.
const OVERFLOW =
  /prompt is too long|request_too_large|context[_ ]length|context (size|window|limit)|input token count.*exceeds|input is too long/i;
// These come as 429 too, but no wait ends them.
const OUT_OF_CREDIT = /insufficient_quota|credit_balance|spend_limit|usage_limit/i;
const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  permission_error: 403,
  rate_limit_error: 429,
};
const FIRST_WAIT_MS = 500;
const LONGEST_BACKOFF_MS = 8000;

/** What a failed request means, in words that a member may read. */
export function faultOf(cause: unknown, { name, key }: Endpoint): Fault {
  if (cause instanceof BerthError) return { error: cause, passing: false };
  const reported: Reported = Object(cause);
  const given = reported.statusCode ?? STATUS_OF_TYPE[String(reported.type)] ?? reported.code;
  const status = typeof given === 'number' && given >= 400 ? given : undefined;
  const hidden = (text: string): string => (key ? text.replaceAll(key, '[key]') : text);
  const words = clip(hidden(wordsOf(cause)).replace(/\s+/g, ' '), 400);
  const all = `${words} ${reported.code} ${reported.responseBody}`;
  const fault = (code: BerthError['code'], message: string, passing: boolean): Fault => ({
    error: new BerthError(code, `${name} ${message} (${words})`, { details: { provider: name, status } }),
    passing,
    waitMs: askedWait(reported.responseHeaders),
  });

  if (status === 413 || (status !== 429 && OVERFLOW.test(all)))
    return fault('context_overflow', 'cannot take this much text at once', false);
  if (status === 402 || OUT_OF_CREDIT.test(all))
    return fault('model_failed', 'has no credit left; tell an admin', false);
  if (status === 401 || status === 403) return fault('model_failed', 'refused its key; tell an admin', false);
  if (status === 404) return fault('model_failed', 'has no such model or address; tell an admin', false);
  if (status === 429) return fault('rate_limited', 'is limiting requests; try again later', true);
  if (!status) return fault('model_failed', 'did not answer, or broke off', true);
  return fault('model_failed', `answered ${status}`, status >= 500 || status === 408 || status === 409);
}

/** How long to wait after the nth try, from 1. Undefined means give up. */
export function waitAfter(
  tries: number,
  { passing, waitMs }: Fault,
  random = Math.random,
): number | undefined {
  if (!passing || tries >= LIMITS.modelTries) return undefined;
  // Trying before the time that it named would only be refused again.
  if (waitMs !== undefined) return waitMs <= LIMITS.modelWaitSeconds * 1000 ? waitMs : undefined;
  return Math.min(FIRST_WAIT_MS * 2 ** (tries - 1), LONGEST_BACKOFF_MS) * (1 - random() / 4);
}

function askedWait(headers: Record<string, string> = {}): number | undefined {
  const { 'retry-after-ms': exact, 'retry-after': after } = headers;
  const wait = [Number(exact || NaN), Number(after || NaN) * 1000, Date.parse(after ?? '') - Date.now()].find(
    Number.isFinite,
  );
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** "fetch failed" says nothing, and its cause does. */
function wordsOf(cause: unknown): string {
  const { message, cause: deeper, statusCode }: Reported = Object(cause);
  if (deeper instanceof Error && deeper.message && !(Number(statusCode) >= 400)) return wordsOf(deeper);
  return typeof cause === 'string' ? cause : String(message || 'it gave no reason');
}

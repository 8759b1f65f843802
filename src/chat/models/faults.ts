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

/** The `code` of an error for a reply that is not the API's. */
export const WEB_PAGE = 'BERTH_WEB_PAGE';

const MEANINGS = {
  overflow: ['context_overflow', 'cannot take this much text at once'],
  no_credit: ['model_failed', 'has no credit left; tell an admin'],
  bad_key: ['model_failed', 'refused its key; tell an admin'],
  not_found: ['model_failed', 'has no such model or address; tell an admin'],
  redirect: ['model_failed', 'has moved to another address; tell an admin'],
  web_page: ['model_failed', 'is not a server of models; tell an admin'],
  certificate: ['model_failed', 'has a certificate that Berth does not trust; tell an admin'],
  silence: ['model_failed', `said nothing for ${LIMITS.modelSilenceMinutes} minutes`],
  rate_limited: ['rate_limited', 'is limiting requests; try again later'],
  no_answer: ['model_failed', 'did not answer, or broke off'],
  refused: ['model_failed', 'answered'],
} as const;

/** In the error's `details`, beside `said`, the provider's own words. */
export type Reason = keyof typeof MEANINGS;

// No status sets an overflow apart from other bad requests, so only each server's words do.
const OVERFLOW =
  /(prompt|input) (is )?too (long|large)|request_too_large|context[_ ](length|size|window|limit)|input token count.{0,80}exceeds|maximum (prompt|model|input) length|reduce the length of the messages|model token limit|increase the physical batch size/i;
// These come as 400 or 429, but no wait ends them.
const OUT_OF_CREDIT =
  /insufficient_quota|credit[_ ]balance|spend_limit|usage_limit|API usage limits|billing_error/i;
const STATUS_OF_TYPE = new Map<unknown, number>([
  ['invalid_request_error', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
  ['rate_limit_error', 429],
  ['api_error', 500],
  ['overloaded_error', 529],
]);
const FIRST_WAIT_MS = 500;
const LONGEST_BACKOFF_MS = 8000;

/** What a failed request means, in words that a member may read. */
export function faultOf(cause: unknown, { name, key }: Pick<Endpoint, 'name' | 'key'>): Fault {
  const reported: Reported = Object(cause);
  // The SDK wraps what a reply's body throws.
  const own = [cause, rootOf(reported)].find((each) => each instanceof BerthError);
  if (own) return { error: own, passing: false };
  const body = text(reported.responseBody).slice(0, 20_000);
  const status = statusOf(reported, body);
  // A failure on the way says only "fetch failed", and its cause says why.
  const root = status ? reported : rootOf(reported);
  const words =
    messageIn(body) || text(cause) || text(root.message) || text(root.code) || 'it gave no reason';
  const said = clip((key ? words.replaceAll(key, '[key]') : words).replace(/[\s\p{Cc}]+/gu, ' '), 400);
  const waitMs = askedWait(reported.responseHeaders);
  const reason = reasonOf(status, text(root.code), `${said} ${text(root.type)} ${text(root.code)} ${body}`);
  const [code, meaning] = MEANINGS[reason];
  const message = `${name} ${meaning}${reason === 'refused' ? ` ${status}` : ''} (${said})`;
  return {
    error: new BerthError(code, message, { details: { provider: name, status, reason, said } }),
    passing: isPassing(reason, status, reported.responseHeaders?.['x-should-retry']),
    waitMs,
  };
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

function statusOf({ statusCode, type, code }: Reported, body: string): number | undefined {
  // The SDK calls it 500 when Anthropic's stream opens with an error, whichever that is.
  const opening = statusCode === 500 ? STATUS_OF_TYPE.get(parsed(body).type) : undefined;
  return [opening, statusCode, code, STATUS_OF_TYPE.get(type)].find(
    (each): each is number => typeof each === 'number' && each >= 300 && each < 600,
  );
}

function reasonOf(status: number | undefined, code: string, all: string): Reason {
  if (status === 402 || OUT_OF_CREDIT.test(all)) return 'no_credit';
  if (status === 429) return 'rate_limited';
  if (status === 413 || OVERFLOW.test(all)) return 'overflow';
  // OpenRouter's 403 is for a message that its moderation has flagged.
  if (status === 401 || (status === 403 && !/moderation|flagged/i.test(all))) return 'bad_key';
  // Gemini and xAI answer a wrong key with 400.
  if (status === 400 && /API key not valid|a valid API key|Incorrect API key/i.test(all)) return 'bad_key';
  if (status === 404) return 'not_found';
  if (status) return status < 400 ? 'redirect' : 'refused';
  if (code === WEB_PAGE) return 'web_page';
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) return 'certificate';
  return /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test(code) ? 'silence' : 'no_answer';
}

/** As OpenAI's and Anthropic's own clients decide it. */
function isPassing(reason: Reason, status = 0, shouldRetry?: string): boolean {
  if (reason === 'overflow' || reason === 'no_credit' || shouldRetry === 'false') return false;
  if (shouldRetry === 'true' || reason === 'no_answer') return true;
  return [408, 409, 429].includes(status) || (status >= 500 && status !== 501);
}

function askedWait(headers: Record<string, string> = {}): number | undefined {
  const { 'retry-after-ms': exact, 'retry-after': after } = headers;
  const wait = [Number(exact || NaN), Number(after || NaN) * 1000, Date.parse(after ?? '') - Date.now()].find(
    Number.isFinite,
  );
  return wait === undefined ? undefined : Math.max(0, wait);
}

function rootOf(reported: Reported, depth = 0): Reported {
  return reported.cause instanceof Error && depth < 8 ? rootOf(reported.cause, depth + 1) : reported;
}

/** The SDK reads only OpenAI's shape, and gives the bare status text for those of vLLM, Gemini and others. */
function messageIn(body: string): string {
  const { error, message, detail } = parsed(body);
  return text(Object(error).message) || text(error) || text(message) || text(detail);
}

function parsed(body: string): Record<string, unknown> {
  try {
    return Object([JSON.parse(body)].flat()[0]);
  } catch {
    return {};
  }
}

function text(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

import { type BerthError, type ErrorCode, explain, publicError } from '../core/errors.ts';
import type { Log } from '../core/log.ts';

export interface ErrorBody {
  error: { code: ErrorCode; message: string; details?: Record<string, unknown> };
}

/** The one place where a failure becomes what a caller reads. Its cause goes to the log alone. */
export function errorBody(failure: unknown, log: Log): ErrorBody {
  const { code, message, details, cause }: BerthError = publicError(failure);
  if (code === 'internal') log.error({ err: cause ?? failure }, 'request failed');
  else if (cause) log.warn({ code, cause: explain(cause) }, 'request failed');
  return { error: { code, message, details } };
}

import type { ErrorCode } from '../core/errors.ts';

/** The daemon's codes, and the client's own `unreachable`. Later versions may add more. */
export type ApiErrorCode = ErrorCode | 'unreachable' | (string & {});

export interface ApprovalDetails {
  approval_id: string;
  /** The page where a person decides. */
  link: string;
  expires_at: string;
}

export interface ErrorDetails extends Partial<ApprovalDetails> {
  /** With `rate_limited`: the seconds to wait, where they are known. */
  retry_after?: number;
  [name: string]: unknown;
}

/** A refusal by the daemon, or `unreachable`. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly code: ApiErrorCode;
  /** None if no reply came, or if a stream failed after it had begun. */
  readonly status: number | undefined;
  readonly details: ErrorDetails | undefined;

  constructor(error: { code: string; message: string; details?: ErrorDetails }, status?: number) {
    super(error.message);
    this.code = error.code;
    this.status = status;
    this.details = error.details;
  }
}

/** Narrows what was caught to one code, and so to the details that come with it. */
export function isApiError<Code extends ApiErrorCode>(
  error: unknown,
  code: Code,
): error is ApiError & { code: Code } & (Code extends 'approval_required'
    ? { details: ApprovalDetails }
    : unknown) {
  return error instanceof ApiError && error.code === code;
}

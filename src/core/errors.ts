/** Every error code, with its HTTP status. */
export const ERROR_STATUS = {
  invalid_input: 400,
  unauthenticated: 401,
  forbidden: 403,
  read_only: 403,
  approval_required: 403,
  not_found: 404,
  unknown_package: 404,
  unknown_version: 404,
  conflict: 409,
  dependency_conflict: 409,
  package_manager_busy: 409,
  runtime_missing: 409,
  no_model: 409,
  precondition_failed: 412,
  too_large: 413,
  context_overflow: 413,
  unsupported_type: 415,
  range_not_satisfiable: 416,
  verification_failed: 422,
  build_failed: 422,
  package_failed: 422,
  wrong_recovery_key: 422,
  rate_limited: 429,
  cancelled: 499,
  internal: 500,
  snapshot_failed: 500,
  interrupted: 502,
  source_unavailable: 502,
  model_failed: 502,
  engine_unavailable: 503,
  image_unavailable: 503,
  disk_full: 507,
  disk_limit: 507,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/** A failure that its reader can act on. The message says what to do next, and never holds a host path. */
export class BerthError extends Error {
  override readonly name = 'BerthError';
  readonly code: ErrorCode;
  readonly details: Record<string, unknown> | undefined;

  constructor(
    code: ErrorCode,
    message: string,
    options: { details?: Record<string, unknown>; cause?: unknown } = {},
  ) {
    super(message, 'cause' in options ? { cause: options.cause } : undefined);
    this.code = code;
    this.details = options.details;
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is BerthError {
  return error instanceof BerthError && codes.includes(error.code);
}

/** The `code` of an error from the system or from SQLite, such as ENOENT. */
export function systemCode(error: unknown): string | undefined {
  if (error instanceof BerthError || !(error instanceof Error) || !('code' in error)) return undefined;
  return typeof error.code === 'string' ? error.code : undefined;
}

/** The whole chain of causes, for the operator's eyes: it may hold host paths. */
export function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause === undefined ? error.message : `${error.message}\n${explain(error.cause)}`;
}

/** The same for the log, without the words of a model's provider, which may quote what it was sent. */
export function withoutQuotes(error: unknown): string {
  if (!(error instanceof BerthError) || error.details?.said === undefined) return explain(error);
  const { provider, reason, status = 'no status' } = error.details;
  return `${provider}: ${reason} (${status})`;
}

/** What a caller may be told about any error. */
export function publicError(error: unknown): BerthError {
  if (error instanceof BerthError) return error;
  if (isDiskFull(error)) {
    return new BerthError('disk_full', 'The disk is full. Free some space and try again.', { cause: error });
  }
  return new BerthError('internal', "Something failed inside Berth. The daemon's log has the cause.", {
    cause: error,
  });
}

// The last is SQLite's when it finds no room for the index of a write-ahead log.
const DISK_FULL = ['ENOSPC', 'EDQUOT', 'SQLITE_FULL', 'SQLITE_IOERR_SHMSIZE'];

/** Also if another error has been wrapped around it. */
export function isDiskFull(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return DISK_FULL.includes(systemCode(error) ?? '') || isDiskFull(error.cause);
}

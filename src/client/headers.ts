import { ApiError } from './errors.ts';

export interface Identity {
  /** Leave it out in a page on Berth's own origin, where the sign-in cookie serves. */
  key?: string;
  /** Act for this username. The key needs the `act_for_any_user` scope. */
  user?: string;
  /** Act for the calling app's own user. The key needs the `act_for_users` scope. */
  appUserId?: string;
  /** Act for the calling app's group chat. The key needs the `act_for_users` scope. */
  groupChat?: string;
}

export interface CallOptions {
  /** Ends every call and stream of this client, and the commands that they wait for. */
  signal?: AbortSignal;
  /** The agent that makes the calls. */
  agent?: string;
  /** Any id of yours for the conversation that the calls belong to. */
  conversation?: string;
  /** Run the calls in a sandbox: `on`, or settings such as `scope=agent, workspace=ro`. */
  sandbox?: string;
}

const HEADERS = {
  user: 'x-berth-user',
  appUserId: 'x-user-id',
  groupChat: 'x-berth-group-chat',
  agent: 'x-berth-agent',
  conversation: 'x-berth-conversation',
  sandbox: 'x-berth-sandbox',
} as const;

export function headersOf(options: Identity & CallOptions): Record<string, string> {
  const headers: Record<string, string> = {};
  const key = options.key?.trim();
  if (key) headers.authorization = `Bearer ${headerValue('key', key)}`;
  for (const name of Object.keys(HEADERS) as (keyof typeof HEADERS)[]) {
    if (options[name] !== undefined) headers[HEADERS[name]] = headerValue(name, options[name]);
  }
  return headers;
}

/** As UTF-8 bytes, which is what curl sends. Fetch trims a value, which would make two people's ids one. */
function headerValue(name: string, value: unknown): string {
  if (typeof value !== 'string' || /^$|^ | $|[\p{Cc}\p{Cs}]/u.test(value)) {
    throw new ApiError({
      code: 'invalid_input',
      message: `${name} must be a string that is not empty, with no control character and no space at either end.`,
    });
  }
  return Array.from(new TextEncoder().encode(value), (byte) => String.fromCharCode(byte)).join('');
}

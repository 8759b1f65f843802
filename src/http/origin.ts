import type { IncomingMessage } from 'node:http';
import { BerthError } from '../core/errors.ts';
import { DEFAULT_AGENT, type Origin } from '../policy/origin.ts';
import { parseSandbox } from '../policy/sandbox.ts';

/** What a request says about the agent that makes it. */
export function originOf(incoming: IncomingMessage): Origin {
  const sandbox = header(incoming, 'x-berth-sandbox');
  return {
    // Without a key, only the cookie can have let it in.
    surface: /^Bearer /i.test(incoming.headers.authorization ?? '') ? 'http' : 'web',
    agent: header(incoming, 'x-berth-agent')?.toLowerCase() ?? DEFAULT_AGENT,
    conversation: header(incoming, 'x-berth-conversation'),
    sandbox: sandbox === undefined ? undefined : parseSandbox(sandbox, 'X-Berth-Sandbox'),
  };
}

function header({ headers }: IncomingMessage, name: string): string | undefined {
  const value = String(headers[name] ?? '');
  if (value.length > 255) throw new BerthError('invalid_input', `${name} may have at most 255 characters.`);
  return value || undefined;
}

import { execFile } from 'node:child_process';
import { Agent, type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';

// Both callers are as thin as Node allows, so that the figures are the servers' and not theirs.

const agent = new Agent({ keepAlive: true });

export async function docker(...args: string[]): Promise<string> {
  return (await promisify(execFile)('docker', args)).stdout;
}

export function send(
  url: string,
  key: string,
  method: string,
  body?: object,
  more?: object,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    request(url, { method, agent, headers: { authorization: `Bearer ${key}`, ...more } }, resolve)
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

/** Fails unless the reply holds `expected`, so that an error is never timed as a quick success. */
export async function expectText(reply: Promise<IncomingMessage | string>, expected: string): Promise<void> {
  const settled = await reply;
  const received = typeof settled === 'string' ? settled : await text(settled);
  if (!received.includes(expected))
    throw new Error(`Expected ${expected}, and got: ${received.slice(0, 300)}`);
}

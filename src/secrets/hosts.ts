import { hash } from 'node:crypto';
import { z } from 'zod';

const HOSTNAME = /^([a-z0-9_][a-z0-9_.-]{0,252}|\[[0-9a-f:.]+\])$/;

/**
 * The one spelling of a host in a secret's scope: `name`, `name:port`, or with `http://` before it where the
 * secret may travel unencrypted. Undefined for anything else.
 */
export function hostOf(text: string): string | undefined {
  const [, scheme = '', rest = ''] = /^(?:(https?|ssh):\/\/)?([^/@?#\\\s]+)\/?$/i.exec(text.trim()) ?? [];
  const plain = scheme.toLowerCase() === 'http';
  const url = URL.parse(`${plain ? 'http' : 'https'}://${rest}`);
  if (!url || !HOSTNAME.test(url.hostname)) return undefined;
  return `${plain ? 'http://' : ''}${url.port === '22' ? url.hostname : url.host}`;
}

export const hostSchema = z.string().transform((text, context) => {
  const host = hostOf(text);
  if (host) return host;
  context.addIssue({ code: 'custom', message: 'expected a host such as github.com or db.example.com:5433' });
  return z.NEVER;
});

export function urlOfHost(host: string): URL {
  return new URL(host.startsWith('http://') ? host : `https://${host}`);
}

/** What the audit log holds in place of a host. */
export function hostHash(host: string): string {
  return hash('sha256', host).slice(0, 8);
}

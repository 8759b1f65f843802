import { isAbsolute, normalize } from 'node:path';
import { z } from 'zod';
import { BerthError } from '../../core/errors.ts';
import { KIB } from '../../core/limits.ts';

const line = z.string().regex(/^[^\p{Cc}]{1,1024}$/u, 'expected one line of text');

export const credentialsSchema = z.strictObject({
  username: line.optional().describe('For rest:, its user; for s3:, the id of the access key.'),
  password: line.optional().describe('For rest:, its password; for s3:, the secret of the access key.'),
  region: line.optional().describe('For s3:.'),
  ssh_key: z
    .string()
    .max(16 * KIB)
    .optional()
    .describe('For sftp:, a private key with no passphrase.'),
});

export type Credentials = z.output<typeof credentialsSchema>;

/** Where a repository is. `address` holds no secret, and can be shown. */
export interface Place {
  kind: 'folder' | 'sftp' | 'rest' | 's3';
  address: string;
  credentials: Credentials;
}

export interface Repository extends Place {
  key: string;
}

const EXAMPLES =
  'Give a folder such as /mnt/usb/berth, or sftp:user@host:/path, rest:https://host/path or s3:host/bucket.';

/** These four are the kinds whose secrets restic can take without a variable: see restic_run.py. */
export function parsePlace(text: string, credentials: Credentials = {}): Place {
  const [, scheme = '', rest = ''] = /^(\w+):(.*)$/s.exec(text.trim()) ?? [];
  const kind = scheme.toLowerCase();
  if (/\p{Cc}/u.test(text.trim())) throw refusal('A repository has no line break in its name.');
  if (isAbsolute(text))
    return { kind: 'folder', address: normalize(text).replace(/(.)\/$/, '$1'), credentials: {} };
  if (kind === 'sftp' && /^(\/\/)?\w[^\s:/]*(:.|\/.)/.test(rest)) return sftpPlace(rest, credentials);
  if (kind === 'rest' && /^https?:\/\//i.test(rest) && URL.canParse(rest))
    return restPlace(rest, credentials);
  if (kind === 's3' && /^(https?:\/\/)?[^/@]+\/[^/]/.test(rest)) return s3Place(rest, credentials);
  throw refusal('That is not a repository that Berth can use.');
}

/** What restic reads from files that only it can open, by the variable that names each. */
export function secretsOf(
  { kind, address, credentials, key }: Repository,
  mountedAt: string,
): Record<string, string> {
  const { username, password } = credentials;
  const secrets = {
    RESTIC_PASSWORD_FILE: key,
    RESTIC_REPOSITORY_FILE: kind === 'folder' ? mountedAt : address,
  };
  if (kind === 'rest' && username) {
    const login = [username, password ?? ''].map(encodeURIComponent).join(':');
    return { ...secrets, RESTIC_REPOSITORY_FILE: address.replace('://', () => `://${login}@`) };
  }
  if (kind !== 's3') return secrets;
  const profile = `[default]\naws_access_key_id = """${username}"""\naws_secret_access_key = """${password}"""\n`;
  return { ...secrets, AWS_SHARED_CREDENTIALS_FILE: profile };
}

function sftpPlace(rest: string, { ssh_key }: Credentials): Place {
  if (!ssh_key?.includes('PRIVATE KEY'))
    throw new BerthError('invalid_input', 'sftp: needs a private key with no passphrase (--ssh-key).');
  // ssh refuses a key with CRLF, or with no last line break.
  return {
    kind: 'sftp',
    address: `sftp:${rest}`,
    credentials: { ssh_key: `${ssh_key.replaceAll('\r', '').trim()}\n` },
  };
}

function restPlace(rest: string, { username, password }: Credentials): Place {
  const url = new URL(rest);
  const credentials = url.username
    ? { username: decoded(url.username), password: decoded(url.password) }
    : { username, password };
  return { kind: 'rest', address: `rest:${url.origin}${url.pathname}`, credentials };
}

function s3Place(rest: string, { username, password, region }: Credentials): Place {
  if (!username || !password)
    throw new BerthError(
      'invalid_input',
      's3: needs an access key (AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY).',
    );
  return { kind: 's3', address: `s3:${rest}`, credentials: { username, password, region } };
}

/** A percent sign that starts no escape is part of the password. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** It never quotes the address, which may hold a password. */
function refusal(cause: string): BerthError {
  return new BerthError('invalid_input', `${cause} ${EXAMPLES}`);
}

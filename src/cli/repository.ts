import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { BerthError } from '../core/errors.ts';
import type { Credentials } from '../snapshots/restic/repository.ts';

export const REPOSITORY_HELP = `
A repository is a folder, or one of:
  sftp:user@host:/path      with --ssh-key; for another port, sftp://user@host:2222//path
  rest:https://host/path    with RESTIC_REST_USERNAME and RESTIC_REST_PASSWORD
  s3:host/bucket            with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and perhaps AWS_DEFAULT_REGION`;

/** A repository as it was typed, with the credentials that restic's own variables give for its kind. */
export function repositoryOf(
  typed: string,
  sshKeyFile: string | undefined,
): { address: string; credentials?: Credentials } {
  const { env } = process;
  const scheme = /^(\w+):/.exec(typed)?.[1]?.toLowerCase();
  if (scheme === undefined) return { address: resolve(typed.replace(/^~(?=\/|$)/, homedir())) };
  const credentials: Record<string, Credentials> = {
    sftp: { ssh_key: sshKeyFile && readKey(sshKeyFile) },
    rest: {
      username: env.RESTIC_REST_USERNAME || undefined,
      password: env.RESTIC_REST_PASSWORD || undefined,
    },
    s3: {
      username: env.AWS_ACCESS_KEY_ID || undefined,
      password: env.AWS_SECRET_ACCESS_KEY || undefined,
      region: env.AWS_DEFAULT_REGION || env.AWS_REGION || undefined,
    },
  };
  return {
    address: typed,
    credentials: Object.hasOwn(credentials, scheme) ? credentials[scheme] : undefined,
  };
}

function readKey(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (cause) {
    throw new BerthError('invalid_input', `${file} cannot be read.`, { cause });
  }
}

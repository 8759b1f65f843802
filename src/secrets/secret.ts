import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { SECRET_AGENTS } from '../core/secret-agents.ts';
import { hostSchema } from './hosts.ts';

const HOST_KEY =
  /(?:^|\s)((?:ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d{3}) AAAA[A-Za-z0-9+/]{40,1400}={0,2})(?=\s|$)/;
const PRIVATE_KEY = /^\s*-----BEGIN [A-Z ]*PRIVATE KEY-----/;

/** In a grant, in place of a program: the headers of remote connectors. */
export const FOR_CONNECTORS = 'connector';

const valueSchema = z
  .string()
  .refine((value) => !value.includes('\0'), 'must not hold a NUL character')
  .refine(
    (value) => Buffer.byteLength(value) <= LIMITS.secretBytes,
    `at most ${LIMITS.secretBytes} bytes; keep larger things in a file`,
  );

/** A line of known_hosts, of `ssh-keyscan` or of a server's .pub file. */
const hostKeySchema = z.string().transform((line, context) => {
  const key = /^\s*[@#]/.test(line) ? undefined : HOST_KEY.exec(line)?.[1];
  if (key) return key;
  context.addIssue({ code: 'custom', message: 'expected a public key such as "ssh-ed25519 AAAA…"' });
  return z.NEVER;
});

/** Who may use a sensitive value, with what, and where. */
export const grantSchema = z.strictObject({
  binaries: z.array(z.string().toLowerCase().max(32)).min(1).max(20),
  hosts: z.array(hostSchema).min(1).max(20),
  /** Their ids, or `*` for all. */
  agents: z.array(z.string().toLowerCase().min(1).max(255)).max(100),
  /** The account that goes with a token or a password. */
  username: z
    .string()
    .regex(/^[^\p{Cc}:]{1,255}$/u, 'use no colon or control character')
    .optional(),
  host_keys: z.array(hostKeySchema).max(20).optional(),
});

export const newSecretSchema = z.discriminatedUnion(
  'kind',
  [
    z.strictObject({ kind: z.literal('variable'), value: valueSchema }),
    grantSchema.extend({
      kind: z.literal('sensitive'),
      value: valueSchema.refine(
        (value) => value.trim().length >= LIMITS.shortestSecret,
        `at least ${LIMITS.shortestSecret} characters, or it could not be kept out of output`,
      ),
      agents: grantSchema.shape.agents.default(SECRET_AGENTS),
    }),
  ],
  { error: 'expected "variable", which your commands see, or "sensitive", which they never do' },
);

export type Grant = z.output<typeof grantSchema>;
export type NewSecret = z.input<typeof newSecretSchema>;
export type Secret = z.output<typeof newSecretSchema> & { name: string; updated_at: string };
export type Sensitive = Extract<Secret, { kind: 'sensitive' }>;
/** All but the value. */
export type SecretSummary = Partial<Grant> & {
  name: string;
  kind: Secret['kind'] | 'damaged';
  updated_at?: string;
};

export function isGranted({ agents }: Sensitive, agent: string): boolean {
  return agents.includes(agent) || agents.includes('*');
}

export function isSshKey({ value }: Sensitive): boolean {
  return PRIVATE_KEY.test(value);
}

/** Refuses now what would fail at its first use, and gives a key the line ends that ssh insists on. */
export function usable(secret: Sensitive): Sensitive {
  if (!secret.binaries.some((binary) => binary === 'git' || binary === 'gh')) return secret;
  if (!isSshKey(secret)) {
    const value = secret.value.trim();
    if (/\p{Cc}/u.test(value)) throw invalid('value: expected a token on one line, or a private SSH key');
    if (HOST_KEY.test(value)) throw invalid('value: this is a public key; give the private one');
    return { ...secret, value };
  }
  if (secret.binaries.includes('gh')) throw invalid('binaries: gh takes a token, not an SSH key');
  const value = `${secret.value.trim().replace(/(?<!\s)\s*[\r\n]\s*/g, '\n')}\n`;
  const body = Buffer.from(value.replace(/-----.*/g, ''), 'base64').toString('latin1');
  if (/ENCRYPTED/.test(value) || (body.startsWith('openssh-key-v1') && body.slice(19, 23) !== 'none')) {
    throw invalid('value: this key has a passphrase; remove it from a copy with `ssh-keygen -p -f COPY`');
  }
  if (!secret.host_keys?.length) {
    throw invalid("host_keys: an SSH key needs the server's public key, as its operator publishes it");
  }
  return { ...secret, value };
}

function invalid(message: string): BerthError {
  return new BerthError('invalid_input', message);
}

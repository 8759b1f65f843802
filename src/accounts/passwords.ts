import PQueue from 'p-queue';
import { z } from 'zod';
import { tooMany } from '../core/buckets.ts';
import { LIMITS } from '../core/limits.ts';

export const passwordSchema = z.string().min(8, 'use at least 8 characters').max(1024);

// Each takes 19 MiB, and one of the four threads that file I/O needs too.
const turns = new PQueue({ concurrency: LIMITS.concurrentPasswords });

/** Argon2id, the library's default. Normalised, because keyboards differ in how they compose accents. */
export function hashPassword(password: string): Promise<string> {
  return inTurn(({ hash }) => hash(password.normalize('NFKC')));
}

/** With no hash it does the same work, so that the time does not tell which accounts exist. */
export async function verifyPassword(hashed: string | undefined, password: string): Promise<boolean> {
  if (hashed !== undefined) return inTurn(({ verify }) => verify(hashed, password.normalize('NFKC')));
  await hashPassword(password);
  return false;
}

async function inTurn<T>(work: (argon2: typeof import('@node-rs/argon2')) => Promise<T>): Promise<T> {
  if (turns.size >= LIMITS.waitingPasswords) throw tooMany('passwords are being checked', 1);
  return turns.add(async () => work(await import('@node-rs/argon2')));
}

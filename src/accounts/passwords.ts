import { hash } from '@node-rs/argon2';
import { z } from 'zod';

export const passwordSchema = z.string().min(8, 'use at least 8 characters').max(1024);

/** Argon2id, the library's default. Normalised, because keyboards differ in how they compose accents. */
export function hashPassword(password: string): Promise<string> {
  return hash(password.normalize('NFKC'));
}

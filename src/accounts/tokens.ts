import { hash, randomBytes, timingSafeEqual } from 'node:crypto';

/** The condition that finds a token's candidates. */
export const BY_HASH = 'substr(hash, 1, 4) = ?';

export type Hashed<Row> = Row & { hash: Buffer };

export function newToken(): string {
  return randomBytes(16).toString('hex');
}

/** Only this is stored. A token has 128 random bits, so a fast hash is enough. */
export function hashOf(token: string): Buffer {
  return hash('sha256', token, 'buffer');
}

/** An index sees only the start of the hash. The whole of it is compared in constant time. */
export function findByToken<Row>(
  token: string,
  candidates: (start: Buffer) => Hashed<Row>[],
): Hashed<Row> | undefined {
  const hashed = hashOf(token);
  return candidates(hashed.subarray(0, 4)).find((row) => timingSafeEqual(row.hash, hashed));
}

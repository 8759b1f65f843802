import { expect } from 'vitest';
import type { Member } from './berth.ts';
import { docker } from './docker.ts';

/**
 * Ends a user's container with a docker command, and waits until the daemon has seen that. A call sent any sooner
 * would rightly get `interrupted`.
 */
export async function endFromOutside(user: Member, ...command: string[]): Promise<void> {
  const before = breaks(user);
  await docker(...command);
  await expect.poll(() => breaks(user)).toBeGreaterThan(before);
}

export function breaks(user: Member): number {
  return user.berth.logged('channel broke').filter(({ computer }) => computer === user.name).length;
}

import { createInterface } from 'node:readline/promises';
import { BerthError } from '../core/errors.ts';

/** Asks a person at a terminal before something drastic. A script is taken at its word. */
export async function confirm(question: string, { yes }: { yes?: boolean }): Promise<void> {
  if (yes || !process.stdin.isTTY) return;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new BerthError('cancelled', 'Nothing was changed.');
}

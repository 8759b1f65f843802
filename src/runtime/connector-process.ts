import { z } from 'zod';
import { newId } from '../core/ids.ts';
import { shellWord } from '../core/shell.ts';
import type { CallOptions } from './channel/call.ts';
import type { Computer } from './computer.ts';

const exitSchema = z.object({ exit_code: z.int().min(0).max(255), out_of_memory: z.boolean() });

export type Exit = z.output<typeof exitSchema>;

/**
 * Runs a program as the user until it exits or the signal aborts. The computer counts as idle all the same.
 * runtime-image/guest/connectors.py is the other side.
 */
export async function runConnector(
  computer: Computer,
  { words, env }: { words: string[]; env: Record<string, string> },
  options: Pick<CallOptions, 'signal' | 'input' | 'onOutput'>,
): Promise<Exit> {
  const request = {
    op: 'connector_run',
    id: newId(8),
    command: `exec -- ${words.map(shellWord).join(' ')}`,
    env,
  };
  return exitSchema.parse(await computer.call(request, { ...options, standing: true }));
}

/** Begins `work` once the computer admits a command, and keeps it from counting as idle until that is done. */
export async function whileBusy<T>(
  computer: Computer,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  const done = new AbortController();
  const leave = (): void => done.abort();
  signal.addEventListener('abort', leave);
  if (signal.aborted) leave();
  try {
    await new Promise<void>((onSent, reject) => {
      computer.call({ op: 'connector_hold' }, { signal: done.signal, onSent }).catch(reject);
    });
    return await work();
  } finally {
    signal.removeEventListener('abort', leave);
    leave();
  }
}

import { formatSize } from '../core/sizes.ts';
import type { Progress } from '../snapshots/job.ts';
import { printable } from './output.ts';

const QUIET_MS = 10_000;

/** Shows long work on standard error: at a terminal in one line that changes, and elsewhere in a line for each step. */
export async function showingProgress<T>(
  work: (onProgress: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  let last = { message: '', at: 0 };
  try {
    return await work((progress) => {
      const line = printable(inWords(progress));
      if (stderr.isTTY) stderr.write(`\r${line.slice(0, (stderr.columns || 80) - 1)}\x1b[K`);
      else if (progress.message !== last.message || Date.now() - last.at > QUIET_MS)
        stderr.write(`${line}\n`);
      else return;
      last = { message: progress.message, at: Date.now() };
    });
  } finally {
    if (stderr.isTTY) stderr.write('\r\x1b[K');
  }
}

function inWords({ message, step, steps, bytes_done = 0, bytes_total }: Progress): string {
  const count = step ? `[${step}/${steps}] ` : '';
  return bytes_total
    ? `${count}${message}: ${formatSize(bytes_done)} of ${formatSize(bytes_total)}`
    : count + message;
}

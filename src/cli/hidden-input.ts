import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { decodeFile } from '../core/encoding.ts';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';

/** A value that must not show on the screen or in `ps`: typed unseen at a terminal, or else all of standard input. */
export function hiddenInput(prompt: string): Promise<string> {
  return process.stdin.isTTY ? typed(prompt) : piped();
}

async function typed(prompt: string): Promise<string> {
  const nowhere = new Writable({ write: (_data, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: nowhere, terminal: true });
  process.stderr.write(prompt);
  const lines: string[] = [];
  try {
    for await (const line of terminal) {
      lines.push(line);
      // The rest of a pasted key would otherwise go to the shell, and into its history.
      if (!lines[0]?.startsWith('-----BEGIN') || line.startsWith('-----END')) return lines.join('\n');
    }
    throw new BerthError('cancelled', 'Nothing was changed.');
  } finally {
    terminal.close();
    process.stderr.write('\n');
  }
}

async function piped(): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const piece of process.stdin) {
    bytes = Buffer.concat([bytes, piece]);
    if (bytes.length > 4 * LIMITS.secretBytes) {
      throw new BerthError('too_large', `A value may have at most ${LIMITS.secretBytes} bytes.`);
    }
  }
  const text = bytes.length > 0 && decodeFile(bytes);
  if (!text) throw new BerthError('invalid_input', 'Expected the value, as text, on standard input.');
  return text.replace(/\r?\n$/, '');
}

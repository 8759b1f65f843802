import type { Command, CommanderError } from 'commander';
import { ApiError } from '../client/index.ts';
import { BerthError, explain } from '../core/errors.ts';
import type { Pending } from '../sharing/access-changes.ts';

export const EXIT = { refused: 1, usage: 2, unreachable: 3, brokenPipe: 141 } as const;

export function wantsJson(command: Command): boolean {
  return Boolean(command.optsWithGlobals().json);
}

/** Prints a result: as JSON with --json, and otherwise in words. */
export function show(command: Command, result: object, words: string): void {
  console.log(wantsJson(command) ? JSON.stringify(result, null, 2) : words);
}

export function withPending(words: string, pending: Pending[]): string {
  return [words, ...pending.map(({ user, reason }) => `Pending for ${user}: ${reason}.`)].join('\n');
}

/** Names come from other people, and must not be able to drive the terminal. */
export function printable(name: string): string {
  return name.replace(/\p{Cc}/gu, '?');
}

export function table(rows: Record<string, string>[], whenEmpty: string): string {
  const headings = Object.keys(rows[0] ?? {});
  if (headings.length === 0) return whenEmpty;
  const cells = rows.map((row) => Object.values(row).map(printable));
  const lines = [headings.map((heading) => heading.toUpperCase()), ...cells];
  const widths = headings.map((_, column) => Math.max(...lines.map((line) => line[column]?.length ?? 0)));
  return lines
    .map((line) =>
      line
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

/** Commander has said it in words already. It also ends `--help` this way. */
export function reportUsage(command: Command, { exitCode, message }: CommanderError): number {
  if (exitCode === 0) return 0;
  if (wantsJson(command)) console.log(JSON.stringify({ error: { code: 'invalid_input', message } }, null, 2));
  return EXIT.usage;
}

/** Prints an error, and gives the exit code for it. */
export function reportFailure(command: Command, error: unknown): number {
  const known = error instanceof ApiError || error instanceof BerthError ? error : undefined;
  const failure = { code: known?.code ?? 'internal', message: explain(error), details: known?.details };
  if (wantsJson(command)) console.log(JSON.stringify({ error: failure }, null, 2));
  else console.error(`berth: ${failure.message}`);
  return ['unreachable', 'engine_unavailable'].includes(failure.code) ? EXIT.unreachable : EXIT.refused;
}

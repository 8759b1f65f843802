import type { Command, Option } from 'commander';

/**
 * Puts `--` before the command of `berth exec`, so that the `-n` of `mv -n` is never taken for Berth's own.
 * Commander can do so only by refusing `--json` after every other verb.
 */
export function withCommandMarked(program: Command, args: string[]): string[] {
  const exec = program.commands.find((command) => command.name() === 'exec');
  const options = [...program.options, ...(exec?.options ?? [])];
  let inExec = false;
  for (let index = 0; index < args.length && args[index] !== '--'; index++) {
    const word = args[index] ?? '';
    if (word.startsWith('-')) index += Number(valueFollows(word, options));
    else if (inExec) return args.toSpliced(index, 0, '--');
    else if (word === 'exec') inExec = true;
    else break;
  }
  return args;
}

/** True for `--user`, `-u` and `-nu`, and not for `--user=ann` or `-uann`. */
function valueFollows(word: string, options: Option[]): boolean {
  const valued = options.filter(({ required }) => required);
  if (word.startsWith('--')) return valued.some(({ long }) => long === word);
  return (
    [...word].findIndex((letter) => valued.some(({ short }) => short === `-${letter}`)) === word.length - 1
  );
}

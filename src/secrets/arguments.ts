import { BerthError } from '../core/errors.ts';
import type { Binary } from './binaries.ts';
import { optionWords, parseOptions } from './options.ts';

const VERBOSE = ['--verbose', '--debug', '--trace'];

const PSQL_OPTIONS = `-c|--command= -f|--file= -d|--dbname= -U|--username= -l|--list -v|--set= -1|--single-transaction
  -q|--quiet -A|--no-align -t|--tuples-only -x|--expanded -H|--html --csv -F|--field-separator= -P|--pset=
  -o|--output= -X|--no-psqlrc -w|--no-password`;

export function checkSubcommand({ name, subcommands }: Binary, args: string[]): void {
  const begins = (phrase: string): boolean => phrase.split(' ').every((word, index) => args[index] === word);
  if (!subcommands || subcommands.some(begins)) return;
  throw new BerthError(
    'forbidden',
    `With a secret, the arguments of ${name} must begin with one of: ${subcommands.join(', ') || '(none is allowed)'}. ` +
      'Use execute_cmd for what needs no secret, and workdir to choose a folder.',
  );
}

/** The arguments to run a program with, unless one of them could print the secret or send it elsewhere. */
export function allowedArguments(binary: Binary, args: string[]): string[] {
  if (binary.name === 'psql') return psqlArguments(args);
  const denied = [...VERBOSE, ...binary.denied_flags];
  const refused = args.find((word) => /^-v+$/.test(word) || denied.some((flag) => spells(word, flag)));
  if (refused === undefined) return args;
  throw new BerthError(
    'forbidden',
    `${JSON.stringify(refused.slice(0, 64))} is not allowed with a secret. Leave it out.`,
  );
}

/** Many programs take the start of a long flag for all of it, and several short flags in one word. */
function spells(word: string, flag: string): boolean {
  if (!flag.startsWith('--')) return Boolean(/^-(\w+)/.exec(word)?.[1]?.includes(flag.slice(1)));
  const name = /^--?(\w[\w-]*)(=|$)/.exec(word)?.[1];
  if (name === undefined) return false;
  return (
    `--${name}` === flag ||
    `--${name}`.startsWith(`${flag}-`) ||
    (word[1] === '-' && flag.startsWith(`--${name}`))
  );
}

function psqlArguments(args: string[]): string[] {
  const { options, operands } = parseOptions('psql', args, PSQL_OPTIONS);
  const databases = options.flatMap(({ name, value = '' }) => (name === '--dbname' ? value : []));
  // psql reads such a name as a whole connection string, which may name another host.
  if ([...databases, ...operands].some((name) => /=|:\/\//.test(name))) {
    throw new BerthError(
      'forbidden',
      "Give the database's name alone. The host comes from the secret's scope.",
    );
  }
  return ['--no-psqlrc', '--no-password', ...optionWords(options), '--', ...operands];
}

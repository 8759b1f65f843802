import { BerthError } from '../../core/errors.ts';
import { optionWords, type Parsed, parseOptions } from '../options.ts';

export const GIT_SUBCOMMANDS = ['clone', 'fetch', 'pull', 'push', 'ls-remote'] as const;
type Subcommand = (typeof GIT_SUBCOMMANDS)[number];

const FETCH = `-q|--quiet -f|--force -p|--prune -t|--tags --no-tags --depth= --deepen= --shallow-since= --unshallow --all`;
const INTEGRATE = `--ff --ff-only --no-ff -r|--rebase? --no-rebase --autostash --no-autostash --squash --no-commit
  --no-edit --allow-unrelated-histories -X|--strategy-option=`;

const OPTIONS: Record<Subcommand, string> = {
  clone: `-q|--quiet -b|--branch= -o|--origin= --depth= --shallow-since= --single-branch --no-single-branch --no-tags
    -n|--no-checkout`,
  fetch: `${FETCH} -P|--prune-tags --dry-run`,
  pull: `${FETCH} ${INTEGRATE}`,
  push: `-q|--quiet -u|--set-upstream -f|--force --force-with-lease? -d|--delete --all --tags --follow-tags --atomic
    --prune -n|--dry-run --porcelain --no-verify -o|--push-option=`,
  'ls-remote': '-q|--quiet -h|--heads -b|--branches -t|--tags --refs --symref --exit-code',
};

const LOCAL = new Set(INTEGRATE.match(/--[\w-]+/g));

export interface GitCommand {
  subcommand: Subcommand;
  /** A remote's name or an address. Null for the repository's default. */
  remote: string | null;
  /** Refspecs, patterns, or the folder of a clone. */
  operands: string[];
  options: Parsed['options'];
  /** The options of a pull that concern the merge, which needs no secret. */
  integrate: string[];
}

export function parseGit([word, ...args]: string[]): GitCommand {
  const subcommand = GIT_SUBCOMMANDS.find((each) => each === word);
  if (!subcommand) throw new BerthError('forbidden', `Expected one of ${GIT_SUBCOMMANDS.join(', ')}.`);
  const { options, operands: all } = parseOptions(`git ${subcommand}`, args, OPTIONS[subcommand]);
  const [remote = null, ...operands] = all;
  if (all.some((operand) => /^-|^$|\p{Cc}/u.test(operand))) {
    throw new BerthError(
      'invalid_input',
      'A remote, a ref or a folder cannot be empty or begin with a dash.',
    );
  }
  if (subcommand === 'clone' && (remote === null || operands.length > 1)) {
    throw new BerthError('invalid_input', 'Expected: clone ADDRESS [FOLDER]');
  }
  return {
    subcommand,
    remote,
    operands,
    options: options.filter(({ name }) => !LOCAL.has(name)),
    integrate: optionWords(options.filter(({ name }) => LOCAL.has(name))),
  };
}

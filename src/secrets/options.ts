import { BerthError } from '../core/errors.ts';

export interface Parsed {
  /** Under their long names, in order. */
  options: { name: string; value?: string }[];
  operands: string[];
}

/**
 * Reads a command line against a list of allowed options, and refuses every other. An entry is `--name` or
 * `-n|--name`, followed by `=` if it takes a value, or by `?` if it may have one after an equals sign.
 */
export function parseOptions(program: string, args: string[], allowed: string): Parsed {
  const entries = allowed.split(/\s+/).map((entry) => {
    const spellings = entry.replace(/[=?]$/, '').split('|');
    return { spellings, name: spellings.at(-1) ?? '', takes: entry.at(-1) };
  });
  const parsed: Parsed = { options: [], operands: [] };
  const rest = args.toReversed();
  for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
    if (word === '--') return { ...parsed, operands: [...parsed.operands, ...rest.reverse()] };
    if (!word.startsWith('-') || word === '-') {
      parsed.operands.push(word);
      continue;
    }
    const isLong = word.startsWith('--');
    const [, spelling = '', attached] = (isLong ? /^([^=]*)(?:=(.*))?$/s : /^(-.)(.+)?$/s).exec(word) ?? [];
    const entry = entries.find(({ spellings }) => spellings.includes(spelling));
    if (!entry) {
      throw new BerthError(
        'forbidden',
        `${JSON.stringify(spelling.slice(0, 64))} is not allowed with a secret. ${program} may take: ${entries.map(({ name }) => name).join(' ')}`,
      );
    }
    const { name, takes } = entry;
    if (takes === '=') {
      const value = attached ?? rest.pop();
      if (value === undefined) throw new BerthError('invalid_input', `${spelling} needs a value.`);
      parsed.options.push({ name, value });
    } else if (isLong) {
      if (attached !== undefined && takes !== '?')
        throw new BerthError('invalid_input', `${name} takes no value.`);
      parsed.options.push({ name, value: attached });
    } else {
      if (attached?.startsWith('-')) throw new BerthError('invalid_input', `${spelling} takes no value.`);
      parsed.options.push({ name });
      if (attached) rest.push(`-${attached}`);
    }
  }
  return parsed;
}

/** One word each, so that the program cannot read them in another way than they were checked. */
export function optionWords(options: Parsed['options']): string[] {
  return options.map(({ name, value }) => (value === undefined ? name : `${name}=${value}`));
}

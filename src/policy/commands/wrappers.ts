import { posix } from 'node:path';

/** A program and its arguments, with the quotes taken off. */
export interface Invocation {
  program: string;
  args: string[];
}

/** Programs that run the rest of their line: which options take a value, and how many operands are their own. */
const WRAPPERS = new Map<string, { valued?: RegExp; operands?: number }>([
  ['builtin', {}],
  ['busybox', {}],
  ['chroot', { operands: 1 }],
  ['command', {}],
  ['doas', { valued: /^-[uC]$/ }],
  ['env', { valued: /^(-[uC]|--unset|--chdir)$/ }],
  ['exec', { valued: /^-a$/ }],
  ['flock', { valued: /^-[wE]$/, operands: 1 }],
  ['ionice', { valued: /^-[cn]$/ }],
  ['nice', { valued: /^-n$/ }],
  ['nohup', {}],
  ['setsid', {}],
  ['stdbuf', { valued: /^-[ioe]$/ }],
  ['sudo', { valued: /^(-[a-zA-Z]*[ugCDhpRT]|--user|--group|--chdir)$/ }],
  ['time', { valued: /^-[fo]$/ }],
  ['timeout', { valued: /^(-[sk]|--signal|--kill-after)$/, operands: 1 }],
  ['watch', { valued: /^(-n|--interval)$/ }],
  ['xargs', { valued: /^-[aEdILnPs]$/ }],
]);

const SHELL = /^(ba|da|a|z|k|mk)?sh$/;
const INTERPRETER = /^(python[\d.]*|perl|ruby|node|php)$/;

/** What really runs in `sudo env X=1 timeout 5 /bin/rm`. */
export function unwrap(words: string[]): Invocation {
  let at = 0;
  for (;;) {
    const program = posix.basename(words[at] ?? '');
    const wrapper = WRAPPERS.get(program);
    let next = at + 1;
    if (!wrapper || (program === 'command' && /^-v$/i.test(words[next] ?? '')))
      return { program, args: words.slice(next) };
    for (let word = words[next]; word && /^-|^\w+=/.test(word); word = words[next])
      next += wrapper.valued?.test(word) ? 2 : 1;
    next += wrapper.operands ?? 0;
    // These take a command line as one word.
    if (words[next] === '-c') return { program: 'sh', args: words.slice(next) };
    if (program === 'watch') return { program: 'eval', args: words.slice(next) };
    if (next >= words.length) return { program, args: words.slice(at + 1) };
    at = next;
  }
}

/** The shell code that an invocation is given as arguments. */
export function inlineScript({ program, args }: Invocation): string | undefined {
  if (program === 'eval') return args.join(' ');
  if (program === 'trap') return args[0];
  if (!SHELL.test(program) && !['su', 'runuser', 'script'].includes(program)) return undefined;
  const flag = args.findIndex((word) => hasOption([word], 'c', '--command'));
  return flag < 0 ? undefined : operandsOf(args.slice(flag + 1))[0];
}

export function isShell({ program }: Invocation): boolean {
  return SHELL.test(program);
}

export function runsCode({ program }: Invocation): boolean {
  return SHELL.test(program) || INTERPRETER.test(program) || ['eval', 'source', '.'].includes(program);
}

/** True of `sh` and `python3 -`, and not of `sh build.sh` or `python3 -m json.tool`. */
export function runsItsInput(invocation: Invocation): boolean {
  const { program, args } = invocation;
  if (!runsCode(invocation) || program === 'eval') return false;
  const shell = isShell(invocation);
  // The word after a shell's -o is the name of an option, as in `bash -euo pipefail`.
  const at = args.findIndex(
    (word, index) => !/^[-+]./.test(word) && !(shell && /^[-+][a-zA-Z]*[oO]$/.test(args[index - 1] ?? '')),
  );
  const options = at < 0 ? args : args.slice(0, at);
  if (options.includes('--version')) return false;
  return (shell && hasOption(options, 's')) || ['-', '/dev/stdin'].includes(args[at] ?? '-');
}

export function operandsOf(args: string[]): string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return [...args.slice(0, end).filter((word) => !word.startsWith('-')), ...args.slice(end + 1)];
}

/** Whether a short option is there, alone or among others, or its long form. */
export function hasOption(args: string[], letters: string, ...long: string[]): boolean {
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return options.some((word) =>
    /^-[a-zA-Z0-9]+$/.test(word)
      ? [...letters].some((letter) => word.includes(letter))
      : long.some((name) => word === name || word.startsWith(`${name}=`)),
  );
}

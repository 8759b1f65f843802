import { posix } from 'node:path';
import { type Command, forEachChild, type Pipeline, parse, type SyntaxNode } from 'unbash';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { HOME } from '../../namespace/paths.ts';
import type { Category } from '../group.ts';
import { isForkBomb } from './fork-bomb.ts';
import { inTime } from './patience.ts';
import { categoryOf, decodes, downloads, probes, relays, removedBy, runByFind } from './programs.ts';
import { isPlain, nestingOf } from './shape.ts';
import { type Invocation, inlineScript, isShell, runsCode, runsItsInput, unwrap } from './wrappers.ts';

export interface Finding {
  category: Category;
  /** What it would remove, as far as the text tells. Absolute. */
  path?: string;
}

export interface CommandLine {
  command: string;
  workdir?: string;
  stdin?: string;
}

const MOST_PATHS = 200;

/**
 * What a command line does, by its syntax: a quoted word is only text, and the script of `sh -c` is looked into.
 * This is a guard rail. A variable or a script file hides anything from it.
 */
export function classify(line: CommandLine): Finding[] {
  const { command, workdir = HOME, stdin } = line;
  const read = (): Finding[] => {
    const survey = new Survey(absolute(HOME, workdir));
    survey.script(command);
    if (stdin && survey.shellReadsInput) survey.script(stdin);
    return survey.finish();
  };
  try {
    // A plain text is spared the thread that keeps the time.
    const findings = isPlain(textOf(line)) ? read() : inTime(read);
    if (!findings) throw tooSlow();
    return findings;
  } catch (error) {
    // The parser bounds some kinds of nesting, and overflows the stack on the others.
    throw error instanceof RangeError ? tooDeep() : error;
  }
}

/** All that may be parsed. */
export function textOf({ command, stdin = '' }: CommandLine): string {
  return command + stdin;
}

/** Goes through a script in the order of its text. */
class Survey {
  shellReadsInput = false;
  readonly #findings = new Map<string, Finding>();
  /** Every program met so far, so that those inside a node are a slice of it. */
  readonly #met: Invocation[] = [];
  #folder: string;
  #depth = 0;
  #words = 0;
  #paths = 0;
  readonly #sockets = new Set<SyntaxNode>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  script(text: string): void {
    if (nestingOf(text) > LIMITS.commandSubstitutions) throw tooDeep();
    this.#nested(() => this.#visit(parse(text)));
  }

  finish(): Finding[] {
    const programs = this.#met.map(({ program }) => program);
    const runsWhatItReads = programs.includes('read') && programs.some((name) => name.startsWith('$'));
    // Alone, /dev/tcp is how people talk to a server.
    if (this.#sockets.size > 0 && (this.shellReadsInput || runsWhatItReads)) this.#add('reverse_shell');
    return [...this.#findings.values()];
  }

  #visit(node: SyntaxNode): void {
    if (node.type === 'Command') this.#command(node);
    else if (node.type === 'Pipeline') this.#pipeline(node);
    else {
      const folder = this.#folder;
      if (node.type === 'Function' && isForkBomb(node)) this.#add('fork_bomb');
      if (node.type === 'Script' && node.errors?.some(({ message }) => /depth|nest/i.test(message)))
        throw tooDeep();
      if (node.type === 'Redirect') this.#redirect(node, node.operator, node.target?.value ?? '');
      forEachChild(node, (child) => this.#visit(child));
      if (node.type === 'Subshell' || node.type === 'Script') this.#folder = folder;
    }
  }

  #command(node: Command): void {
    this.#words += 1 + node.suffix.length;
    if (this.#words > LIMITS.commandWords) throw tooLong();
    const substituted = this.#during(() => forEachChild(node, (child) => this.#visit(child)));
    const words = node.args.map((word) => (word.type === 'Word' ? word.value : word.text));
    const invocation = unwrap([node.name?.value ?? '', ...words]);
    const inputs = node.redirects.flatMap((each) =>
      each.type === 'Redirect' && each.operator === '<' ? (each.target?.value ?? []) : [],
    );
    if (probes(invocation, inputs)) for (const redirect of node.redirects) this.#sockets.delete(redirect);
    if (!node.name) return;
    this.#invocation(invocation);

    const { program, args } = invocation;
    const isCode = (word = ''): boolean => /^(\$\(|`|<\()/.test(word);
    if (program === 'eval' && substituted.length > 0) this.#add('eval_injection');
    if (
      runsCode(invocation) &&
      (runsItsInput(invocation) || isCode(args.find((word) => !word.startsWith('-'))))
    )
      this.#runsOutputOf(substituted);
    if (!isShell(invocation) || !runsItsInput(invocation)) return;
    for (const input of node.redirects) {
      if (input.type === 'HereDoc') this.script(input.body.text);
      if (input.type === 'HereString') this.script(input.target?.value ?? '');
    }
  }

  #invocation(invocation: Invocation): void {
    const { program, args } = invocation;
    this.#met.push(invocation);
    this.shellReadsInput ||= isShell(invocation) && runsItsInput(invocation);
    if (program === 'cd' || program === 'pushd') this.#folder = absolute(this.#folder, args.at(-1) ?? HOME);

    const category = categoryOf(invocation);
    if (category === 'destructive_files') this.#removal(removedBy(invocation) ?? []);
    else if (category) this.#add(category);
    const inline = inlineScript(invocation);
    if (inline !== undefined) this.script(inline);
    for (const inner of runByFind(invocation))
      if (inner.program !== 'rm') this.#nested(() => this.#invocation(inner));
  }

  #removal(paths: string[]): void {
    // With xargs the names come from elsewhere, most likely from below here. Past the limit, the root stands for all.
    this.#paths += paths.length || 1;
    const named = this.#paths > MOST_PATHS ? ['/'] : paths.length > 0 ? paths : ['.'];
    for (const path of named) this.#add('destructive_files', absolute(this.#folder, path));
  }

  #pipeline(node: Pipeline): void {
    const stages = node.commands.map((stage) => this.#during(() => this.#visit(stage)));
    const runner = stages.findLastIndex((stage) => stage.some(runsItsInput));
    if (runner < 0) return;
    this.#runsOutputOf(stages.slice(0, runner).flat());
    if (!stages[runner]?.some(isShell)) return;
    if (stages.flat().some(relays)) this.#add('reverse_shell');
    for (const { program, args } of stages[runner - 1] ?? []) {
      if (program === 'echo' || program === 'printf')
        this.script(args.filter((word) => !/^-[neE]+$/.test(word)).join(' '));
    }
  }

  #runsOutputOf(sources: Invocation[]): void {
    if (sources.some(downloads)) this.#add('remote_code');
    if (sources.some(decodes)) this.#add('eval_injection');
  }

  #redirect(node: SyntaxNode, operator: string, target: string): void {
    if (/^\/dev\/(tcp|udp)\//.test(target)) this.#sockets.add(node);
    if (operator.includes('>') && /^\/dev\/([shv]d[a-z]|xvd|nvme|mmcblk|disk\/|mapper\/)/.test(target))
      this.#add('destructive_disk');
  }

  #during(work: () => void): Invocation[] {
    const start = this.#met.length;
    work();
    return this.#met.slice(start);
  }

  #nested(work: () => void): void {
    if (this.#depth++ > LIMITS.commandWrappers) throw tooDeep();
    work();
    this.#depth--;
  }

  #add(category: Category, path?: string): void {
    this.#findings.set(`${category} ${path}`, { category, path });
  }
}

/** `dir/*` and `dir/.` mean the folder. */
function absolute(folder: string, path: string): string {
  const spelled = path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, HOME).replace(/(^|\/)\*\/?$/, '$1.');
  return posix.resolve(folder, spelled).slice(0, 1024);
}

function tooDeep(): BerthError {
  return new BerthError(
    'forbidden',
    'This command is nested too deeply to be checked. Write it more plainly.',
  );
}

function tooLong(): BerthError {
  const most = LIMITS.commandWords;
  return new BerthError(
    'too_large',
    `A command line may hold ${most} words. Write it to a file, and run that.`,
  );
}

function tooSlow(): BerthError {
  return new BerthError(
    'too_large',
    'This command takes too long to check. Write it to a file, and run that.',
  );
}

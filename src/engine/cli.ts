import { execa, type Options } from 'execa';
import { BerthError } from '../core/errors.ts';
import type { ByteStream, Work } from './engine.ts';

const TIMEOUT_MS = 60_000;
const KEPT_LINES = 20;
// In a process group of its own, so that Ctrl-C reaches the daemon alone and shutdown keeps its order.
const BASE = { reject: false, detached: true } as const satisfies Options;

const UNREACHABLE =
  /cannot connect to the docker daemon|failed to connect to the docker api|error during connect|while trying to connect|connection reset by peer|unexpected EOF\s*$|^EOF\s*$/im;
// The client ends with this even when the engine refused, where it would pass for the cause.
const USAGE_HINT = /^(Run|See) 'docker [a-z ]+ --help'.*$/m;

/** The engine answered, and said no. */
export class DockerError extends Error {
  override readonly name = 'DockerError';
  readonly stdout: string;

  constructor(args: string[], stderr: string, stdout = '') {
    super(`docker ${args[0]}: ${stderr.replace(USAGE_HINT, '').trim()}`);
    this.stdout = stdout;
  }
}

/** Runs one short docker command and gives its output. */
export async function docker(args: string[], timeout = TIMEOUT_MS): Promise<string> {
  const result = await execa('docker', args, { ...BASE, stdin: 'ignore', timeout, killSignal: 'SIGKILL' });
  if (!result.failed) return result.stdout;
  if (result.timedOut) throw unavailable(`docker ${args[0]} got no answer in ${timeout / 1000} s.`);
  if (result.code === 'ENOENT') throw unavailable('The docker command is not installed, or not on PATH.');
  if (result.exitCode === undefined || UNREACHABLE.test(result.stderr)) {
    throw unavailable(result.stderr || String(result.shortMessage));
  }
  throw new DockerError(args, result.stderr, result.stdout);
}

/** Runs a long docker command, reporting its output as it comes. */
export async function dockerAtLength(args: string[], work: Work, env?: Options['env']): Promise<void> {
  await follow('docker', args, work, { stdin: 'ignore', env });
}

/** Runs any program to its end. Its error holds the last lines that it printed. */
export async function follow(
  program: string,
  args: string[],
  work: Work,
  options: Pick<Options, 'stdin' | 'stdout' | 'env'>,
): Promise<void> {
  work.signal.throwIfAborted();
  const child = execa(program, args, {
    ...BASE,
    ...options,
    buffer: false,
    all: true,
    cancelSignal: work.signal,
  });
  const last: string[] = [];
  for await (const line of child.iterable({ from: options.stdout ? 'stderr' : 'all' })) {
    if (last.push(String(line)) > KEPT_LINES) last.shift();
    work.onLine(String(line));
  }
  const result = await child;
  if (result.failed) throw new Error(last.join('\n').trim() || result.shortMessage);
}

export function dockerStream(args: string[]): ByteStream {
  const child = execa('docker', args, { ...BASE, buffer: false });
  let complaint = '';
  child.stderr.on('data', (data: Buffer) => {
    complaint = (complaint + data.toString()).slice(-2000);
  });
  return {
    input: child.stdin,
    output: child.stdout,
    ended: child.then(() => complaint.trim()),
    close() {
      // The end of input lets the program finish; the kill covers a client that stays attached.
      child.stdin.end();
      setTimeout(() => child.kill('SIGKILL'), 1000).unref();
    },
  };
}

export function unavailable(detail: string): BerthError {
  return new BerthError(
    'engine_unavailable',
    'The container engine is not answering, so commands cannot run for now. Try again shortly, or ask ' +
      'the admin to start Docker.',
    { cause: new Error(detail.trim()) },
  );
}

/** Gives undefined for "no such thing", which the CLI tells from other failures by its words alone. */
export async function unlessAbsent<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

export function isAbsent(error: unknown): error is DockerError {
  return (
    error instanceof DockerError &&
    /no such (container|object|image|network)|network (\S+ )?not found|image not known/i.test(error.message)
  );
}

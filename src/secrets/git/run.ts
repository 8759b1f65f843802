import { buffer } from 'node:stream/consumers';
import type { z } from 'zod';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Computer } from '../../runtime/computer.ts';
import { ProgramFailure, runProgram } from '../../runtime/programs.ts';
import type { Report } from '../../runtime/reports.ts';
import { optionWords } from '../options.ts';
import type { Run } from '../run.ts';
import { parseAddress } from './address.ts';
import { parseGit } from './command.ts';
import { type Output, outputSchema, stateSchema, transferSchema } from './state.ts';

/**
 * Three steps, one after the other. The first and the last read the workspace's configuration and run its hooks,
 * in the user's own container. Only the one between has the secret, and it shares nothing with them but objects.
 */
export async function runGit(run: Run): Promise<Report> {
  const { binary, computer, workdir, signal } = run;
  const command = parseGit(run.args);
  const chosenFor = (url: string) => {
    const address = parseAddress(url);
    return { address, choice: run.choose({ host: address.host, ssh: address.protocol === 'ssh' }) };
  };
  // Before a folder is made for it.
  if (command.subcommand === 'clone') chosenFor(command.remote ?? '');

  const options = Object.fromEntries(command.options.map(({ name, value = '' }) => [name, value]));
  const order = { ...command, options, workdir, git: binary.path, variables: run.variables };
  const seconds = binary.timeout;
  const local = { computer, script: 'secret_git_local.py', seconds, signal };
  const state = await step(local, { ...order, step: 'prepare' }, stateSchema);
  try {
    const { address, choice } = chosenFor(state.url);
    const [{ value, username, host_keys }] = choice.secrets;
    const secret = { value, host_keys, username: username ?? address.username ?? 'x-access-token' };
    const words = optionWords(command.options);
    const transfer = { ...command, ...state, ...address, options, words, git: binary.path, seconds, secret };
    const { changes, ...network } = await run.withSecret(choice, (computer, signal) =>
      step({ computer, script: 'secret_git.py', seconds, signal }, transfer, transferSchema),
    );
    const succeeded = network.exit_code === 0;
    const finish = { ...order, ...state, step: 'finish', changes, succeeded };
    const last = await step(local, finish, outputSchema);
    return reportOf({
      exit_code: succeeded ? last.exit_code : network.exit_code,
      stdout: network.stdout + last.stdout,
      stderr: network.stderr + last.stderr,
    });
  } catch (error) {
    if (state.clone) {
      const tidying = { ...local, signal: AbortSignal.timeout(GRACE_SECONDS * 1000) };
      await step(tidying, { ...order, clone: state.clone, step: 'abandon' }, outputSchema).catch(
        () => undefined,
      );
    }
    throw error;
  }
}

// The script keeps the time itself, so that it can still tell what git said.
const GRACE_SECONDS = 10;

async function step<Answer extends z.ZodType>(
  {
    computer,
    script,
    seconds,
    signal,
  }: { computer: Computer; script: string; seconds: number; signal: AbortSignal },
  order: object,
  answer: Answer,
): Promise<z.output<Answer>> {
  const input = [Buffer.from(JSON.stringify(order))];
  const program = { script, args: [], input, signal, outputBytes: LIMITS.gitStateBytes };
  let output: Buffer;
  try {
    output = await buffer(runProgram(computer, { ...program, seconds: seconds + GRACE_SECONDS }));
  } catch (error) {
    if (!(error instanceof ProgramFailure)) throw error;
    throw new BerthError(
      error.reason === 'refused' ? 'invalid_input' : 'too_large',
      `git stopped: ${error.message}`,
    );
  }
  try {
    return answer.parse(JSON.parse(output.toString()));
  } catch {
    throw new BerthError(
      'invalid_input',
      'The repository has a remote, a ref or a setting that Berth cannot pass on. Check .git/config.',
    );
  }
}

function reportOf({ exit_code, stdout, stderr }: Output): Report {
  return {
    exit_code,
    running: false,
    timed_out: exit_code === null,
    out_of_memory: false,
    runaways: [],
    stdout: captured(stdout),
    stderr: captured(stderr),
  };
}

function captured(text: string): Report['stdout'] {
  const end = LIMITS.outputEndBytes;
  if (text.length <= 2 * end) return { head: text };
  const cut = { tail: text.slice(-end), bytes: Buffer.byteLength(text), file: null, file_bytes: 0 };
  return { head: text.slice(0, end), cut };
}

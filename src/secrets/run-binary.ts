import { BerthError } from '../core/errors.ts';
import { shellWord } from '../core/shell.ts';
import { Commands } from '../runtime/commands.ts';
import type { Captured, Report } from '../runtime/reports.ts';
import { GUEST_TARGET, PYTHON } from '../runtime/spec.ts';
import { allowedArguments } from './arguments.ts';
import type { Binary } from './binaries.ts';
import type { Choice } from './choose.ts';
import { urlOfHost } from './hosts.ts';
import type { Run } from './run.ts';

const COMMAND = `exec ${[...PYTHON, `${GUEST_TARGET}/secret_run.py`].map(shellWord).join(' ')}`;

/** Any binary but git. runtime-image/guest/secret_run.py is the other side. */
export async function runBinary(run: Run): Promise<Report> {
  const { binary, workdir, stdin = '' } = run;
  const args = allowedArguments(binary, run.args);
  const choice = run.choose();
  const order = JSON.stringify({ path: binary.path, args, stdin, ...delivery(binary, choice) });
  const report = await run.withSecret(choice, (computer, signal) =>
    new Commands(computer, signal).run({ command: COMMAND, workdir, stdin: order, timeout: binary.timeout }),
  );
  return { ...report, stdout: withoutFile(report.stdout), stderr: withoutFile(report.stderr) };
}

/** How the program gets its secret and its host. */
function delivery(binary: Binary, { host, secrets }: Choice): { env: object; relay?: object } {
  const [{ value, username }] = secrets;
  const { hostname, port, origin } = urlOfHost(host);
  if (binary.name === 'gh') return { env: { GH_HOST: hostname }, relay: { hostname, origin, token: value } };
  if (binary.name === 'psql') {
    const PGHOST = hostname.replace(/^\[|\]$/g, '');
    return {
      env: { PGHOST, PGPORT: port || '5432', PGUSER: username, PGPASSWORD: value, PGCONNECT_TIMEOUT: '15' },
    };
  }
  const { variables, host_variable } = binary;
  const env = variables.map((name) => {
    const secret = variables.length === 1 ? secrets[0] : secrets.find((each) => each.name === name);
    if (secret) return [name, secret.value];
    throw new BerthError(
      'forbidden',
      `${binary.name} also needs a secret named ${name}, for ${host}. Ask the user.`,
    );
  });
  return { env: Object.fromEntries(host_variable ? [...env, [host_variable, host]] : env) };
}

/** The file of the uncut output went with its container. */
function withoutFile({ head, cut }: Captured): Captured {
  return { head, cut: cut && { ...cut, file: null, file_bytes: 0 } };
}

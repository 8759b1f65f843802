import {
  appendFileSync,
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DataFolder } from '../../core/data-folder.ts';
import { BerthError } from '../../core/errors.ts';
import { packagePath } from '../../core/package.ts';
import { shellWord } from '../../core/shell.ts';
import { runProgram } from '../../engine/programs.ts';
import { localUrl } from '../connect.ts';
import { type Places, placesOf, type Scope } from './places.ts';
import type { Account, ServicePlan } from './plan.ts';
import { MARK, renderUnit, renderVariable, STOP_SECONDS } from './unit.ts';

export interface Installed {
  unit: string;
  account: string;
  data_dir: string;
  /** The names of those that were copied to `variables_file`. */
  variables: string[];
  variables_file: string;
  /** Null if it was not started. */
  url: string | null;
  /** False if a user service will run only while its user is logged in. */
  starts_at_boot: boolean;
}

const START_SECONDS = 30;

export async function install(plan: ServicePlan, start: boolean): Promise<Installed> {
  const { unit, account, data, variables } = plan;
  const places = placesOf(unit.scope);
  const text = renderUnit(unit);
  requireSystemd(places, `--data-dir ${shellWord(data.root)} service install`);
  refuseForeign(places);
  // Before anything is written, since it fails for an account with no systemd session.
  const active =
    (await systemctl(places.scope, 'show', '--property=ActiveState', '--value', 'berth')) === 'active';
  if (start && !active && localUrl(data)) {
    throw new BerthError(
      'conflict',
      `A Berth is already running on ${data.root}. Stop it first, or add --no-start.`,
    );
  }

  makeFolder(data.root, account);
  saveVariables(places.variables, variables);
  mkdirSync(dirname(places.unit), { recursive: true });
  writeFileSync(places.unit, text);
  chmodSync(places.unit, 0o644);
  await systemctl(places.scope, 'daemon-reload');
  await systemctl(places.scope, 'enable', 'berth');
  const lingers =
    places.scope === 'system' ||
    (await runProgram('loginctl', ['--no-ask-password', 'enable-linger', account.name])).ok;
  if (start) await systemctl(places.scope, 'restart', 'berth');
  return {
    unit: places.unit,
    account: account.name,
    data_dir: data.root,
    variables: variables.map(([name]) => name),
    variables_file: places.variables,
    url: start ? await listening(places.scope, data) : null,
    starts_at_boot: lingers,
  };
}

/** Leaves the data folder, and the variables, among which may be the only copy of a key. */
export async function uninstall(scope: Scope): Promise<Places> {
  const places = placesOf(scope);
  if (!existsSync(places.unit)) {
    const other =
      scope === 'user' ? 'Leave out --user for the system service.' : 'Add --user for a user service.';
    throw new BerthError('not_found', `There is no ${places.unit}. ${other}`);
  }
  requireSystemd(places, 'service uninstall');
  refuseForeign(places);
  await systemctl(scope, 'disable', '--now', 'berth');
  rmSync(places.unit);
  await systemctl(scope, 'daemon-reload');
  return places;
}

function requireSystemd({ scope }: Places, verb: string): void {
  if (!existsSync('/run/systemd/system')) {
    throw new BerthError(
      'conflict',
      'This machine does not run systemd. Have its own init run `berth serve`; `berth service print` shows the unit.',
    );
  }
  if (scope === 'user' || process.getuid?.() === 0) return;
  // In full, since sudo has a PATH and a home of its own.
  const berth = [process.execPath, packagePath('dist/cli/main.js')].map(shellWord).join(' ');
  throw new BerthError(
    'forbidden',
    `A system service needs root. Add --user for a service of your own, or run:\n  sudo -E ${berth} ${verb}`,
  );
}

function refuseForeign({ unit }: Places): void {
  if (existsSync(unit) && !readFileSync(unit, 'utf8').startsWith(MARK))
    throw new BerthError('conflict', `Berth did not write ${unit}, and leaves it alone. Move it away first.`);
}

/** With its parents, each of which must be the account's and not root's. */
function makeFolder(folder: string, account: Account, mode = 0o700): void {
  if (existsSync(folder)) return;
  makeFolder(dirname(folder), account, 0o755);
  mkdirSync(folder, { mode });
  if (process.getuid?.() === 0) chownSync(folder, account.uid, account.gid);
}

/** Only adds, and the last line for a name wins. So nothing that was put there by hand is lost. */
function saveVariables(file: string, variables: ServicePlan['variables']): void {
  const before = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const current = (name: string) => before.split('\n').findLast((line) => line.startsWith(`${name}=`));
  const lines = variables.flatMap(([name, value]) => {
    const line = renderVariable(name, value);
    return line === current(name) ? [] : `${line}\n`;
  });
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, (/[^\n]$/.test(before) ? '\n' : '') + lines.join(''), { mode: 0o600 });
  chmodSync(file, 0o600);
}

async function listening(scope: Scope, data: DataFolder): Promise<string> {
  const deadline = Date.now() + START_SECONDS * 1000;
  do {
    await sleep(300);
    const url = localUrl(data);
    if (url) return url;
  } while (
    Date.now() < deadline &&
    (await systemctl(scope, 'show', '--property=SubState', '--value', 'berth')) === 'running'
  );
  // By its identifier, since the journal may not learn the unit of a process that has just exited.
  const log = await runProgram('journalctl', [
    `--${scope}`,
    '--identifier=berth',
    '--lines=8',
    '--output=cat',
    '--no-pager',
  ]);
  throw new BerthError(
    'conflict',
    `The service is installed, but Berth has not started. systemd keeps trying; \`berth doctor\` may say why. Its log ends:\n${log.output || log.complaint}`,
  );
}

async function systemctl(scope: Scope, ...args: string[]): Promise<string> {
  const { ok, output, complaint } = await runProgram(
    'systemctl',
    [`--${scope}`, ...args],
    STOP_SECONDS + START_SECONDS,
  );
  if (ok) return output;
  const hint =
    scope === 'user' && /bus/.test(complaint)
      ? '\nLog in as this account itself, not through su or sudo.'
      : '';
  throw new BerthError('conflict', `systemctl ${args[0]} failed: ${complaint}${hint}`);
}

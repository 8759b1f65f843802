import { existsSync, realpathSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { DataFolder, findDataFolder } from '../../core/data-folder.ts';
import { BerthError } from '../../core/errors.ts';
import { loadSettings } from '../../core/load-settings.ts';
import { isInNpxCache, packagePath } from '../../core/package.ts';
import { settingsSchema } from '../../core/settings.ts';
import { runProgram } from '../../engine/programs.ts';
import type { Scope } from './places.ts';
import type { Unit } from './unit.ts';

export interface Account {
  name: string;
  uid: number;
  gid: number;
  home: string;
}

export interface ServicePlan {
  unit: Unit;
  account: Account;
  data: DataFolder;
  /** Those of this shell's that Berth or the docker command reads. */
  variables: [string, string][];
}

const STANDARD_PATH = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin'];
const SETTINGS = Object.keys(settingsSchema.shape).map((key) => `BERTH_${key.toUpperCase()}`);
const PATHS = ['BERTH_CA_BUNDLE', 'BERTH_MASTER_KEY_FILE', 'NODE_EXTRA_CA_CERTS'];
const OTHERS = /^(DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY)|NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i;

/** The service that goes on where `berth serve` in this shell left off. */
export async function planService(
  scope: Scope,
  given: { dataDir?: string; runAs?: string },
): Promise<ServicePlan> {
  const { env } = process;
  const script = packagePath('dist/cli/main.js');
  if (isInNpxCache(script))
    throw new BerthError(
      'invalid_input',
      "This Berth is in npx's cache, which npm may empty. Install it, or use a checkout.",
    );
  if (scope === 'user' && given.runAs)
    throw new BerthError('invalid_input', 'A user service runs as you. Leave out --user or --run-as.');

  const named = given.dataDir || env.BERTH_DATA_DIR;
  const self = await accountOf(String(userInfo().uid));
  const caller =
    scope === 'system' && self.uid === 0 && env.SUDO_USER ? await accountOf(env.SUDO_USER) : self;
  const asked = given.runAs ? await accountOf(given.runAs) : undefined;
  const folderOf = ({ uid, home }: Account): DataFolder =>
    named || uid === self.uid
      ? findDataFolder(given.dataDir)
      : new DataFolder(join(home, '.local/share/berth'));
  // Under sudo, the one that has been used: the caller's, or else root's.
  const candidates = (asked ? [asked] : [caller, self]).map(folderOf);
  const data =
    candidates.find(({ systemDatabase }) => existsSync(systemDatabase)) ?? folderOf(asked ?? caller);

  const maker = statSync(data.systemDatabase, { throwIfNoEntry: false })?.uid;
  const wanted = scope === 'user' ? self : asked;
  const account = wanted ?? (maker === undefined ? caller : await accountOf(String(maker)));
  if (maker !== undefined && maker !== account.uid) {
    throw new BerthError(
      'conflict',
      `${data.root} was made by uid ${maker}, and Berth runs on it only as that account, not as ${account.name}.`,
    );
  }

  const { master_key_file } = loadSettings({ flags: {}, env, file: data.settingsFile });
  const docker = (env.PATH ?? '')
    .split(delimiter)
    .find((folder) => isAbsolute(folder) && existsSync(join(folder, 'docker')));
  const unit = {
    scope,
    account: account.name,
    node: lastingNode(),
    script,
    dataFolder: data.root,
    path: [...(docker && !STANDARD_PATH.includes(docker) ? [docker] : []), ...STANDARD_PATH].join(':'),
    writable: master_key_file ? [dirname(resolve(master_key_file))] : [],
    startsDocker: !env.DOCKER_HOST && !env.DOCKER_CONTEXT,
  };
  const variables = Object.entries(env).flatMap(([name, value]): [string, string][] => {
    if (!value || !(SETTINGS.includes(name) || OTHERS.test(name))) return [];
    // The service does not start in this folder.
    return [[name, PATHS.includes(name) ? resolve(value) : value]];
  });
  return { unit, account, data, variables };
}

/** A link on the standard path outlasts an upgrade, where the file behind it may have a version in its name. */
function lastingNode(): string {
  const links = STANDARD_PATH.filter((folder) => folder.endsWith('/bin')).map((folder) =>
    join(folder, 'node'),
  );
  return (
    links.find((link) => existsSync(link) && realpathSync(link) === process.execPath) ?? process.execPath
  );
}

async function accountOf(nameOrUid: string): Promise<Account> {
  const { output } = await runProgram('getent', ['passwd', '--', nameOrUid]);
  const [name, , uid, gid, , home] = output.split(':');
  if (!name || home === undefined)
    throw new BerthError('not_found', `This machine has no account ${nameOrUid}.`);
  return { name, uid: Number(uid), gid: Number(gid), home };
}

import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { DataFolder } from '../../core/data-folder.ts';
import { systemCode } from '../../core/errors.ts';
import { shellWord } from '../../core/shell.ts';
import { failure, ok, type Verdict, warning } from './findings.ts';

const STICKY = 0o1000;
const OTHERS = 0o077;

/** Whether this account can use the data folder, and no other can. It changes nothing. */
export function checkPermissions(data: DataFolder): Verdict {
  const uid = process.getuid?.();
  const root = shellWord(data.root);
  const nearest = nearestExisting(data.root);
  const { uid: owner, mode } = statSync(nearest);
  if (!statSync(nearest).isDirectory())
    return failure(`${nearest} is not a folder.`, 'name another data folder in BERTH_DATA_DIR.');
  const refusal = refusalOf(nearest);
  if (refusal) {
    return failure(
      `This account (uid ${uid}) cannot write to ${nearest}, which belongs to uid ${owner} (${refusal}).`,
      refusal === 'EROFS'
        ? 'mount its disk writable.'
        : 'run this as the account that Berth runs as, or name another data folder in BERTH_DATA_DIR.',
    );
  }
  if (nearest !== data.root) return ok(`${data.root} is not there yet, and the first start can make it.`);
  if (mode & STICKY)
    return failure(`${data.root} is shared by all accounts.`, 'name a folder inside it in BERTH_DATA_DIR.');

  const maker = statSync(data.systemDatabase, { throwIfNoEntry: false })?.uid;
  if (maker !== undefined && uid !== undefined && maker !== uid) {
    return failure(
      `${data.root} was made by uid ${maker}, and this is uid ${uid}.`,
      `run Berth and its doctor as that account: sudo -u '#${maker}' berth --data-dir ${root} doctor`,
    );
  }
  const files = [data.systemDatabase, `${data.systemDatabase}-wal`, data.lockFile, data.keyFile, data.users];
  const closed = files.find((file) => existsSync(file) && refusalOf(file));
  if (closed) {
    const path = shellWord(closed);
    return failure(
      `This account cannot write to ${closed}.`,
      `sudo chown ${uid} ${path} && chmod u+rw ${path}`,
    );
  }
  // The first start closes a new folder.
  if (maker !== undefined && mode & OTHERS)
    return warning(`Other accounts can look into ${data.root}.`, `chmod 700 ${root}`);
  return ok(`This account can use ${data.root}${mode & OTHERS ? '' : ', and no other'}.`);
}

export function nearestExisting(path: string): string {
  return existsSync(path) || path === dirname(path) ? path : nearestExisting(dirname(path));
}

function refusalOf(path: string): string | undefined {
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
    return undefined;
  } catch (error) {
    return systemCode(error);
  }
}

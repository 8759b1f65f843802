import { copyFileSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import type { DataFolder } from '../../core/data-folder.ts';
import { explain, hasCode, systemCode } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import {
  type Finding,
  failure,
  ok,
  runChecks,
  type Verdict,
  warning,
} from '../../runtime/doctor/findings.ts';
import { checkIntegrity, RESTORE_IT } from '../../runtime/doctor/folder.ts';
import { Keyring } from '../../secrets/keyring.ts';
import { keySource } from '../../secrets/master-key.ts';
import { type Database, openDatabase, peekVersion, refuseNewer } from '../../store/database.ts';
import { Meta } from '../../store/meta.ts';
import { SYSTEM_MIGRATIONS } from '../../store/system-schema.ts';
import { USER_MIGRATIONS } from '../../store/user-schema.ts';
import { refuseLostDatabase } from '../housekeeping.ts';

/** The entries of the meta table that say which image this installation runs. */
export type ImageFacts = Map<string, string>;

/** Does to a copy of system.db what a start does to the real one, migrations included. */
export async function examineDatabase(
  data: DataFolder,
  settings: Settings | undefined,
): Promise<{ findings: Finding[]; image: ImageFacts }> {
  const image: ImageFacts = new Map();
  let folder: string | undefined;
  let db: Database | undefined;

  function checkCopy(): Verdict | undefined {
    refuseLostDatabase(data);
    if (!existsSync(data.systemDatabase)) return undefined;
    try {
      folder = mkdtempSync(join(tmpdir(), 'berth-doctor-'));
      for (const ending of ['', '-wal'].filter((each) => existsSync(data.systemDatabase + each)))
        copyFileSync(data.systemDatabase + ending, join(folder, `system.db${ending}`));
    } catch (error) {
      if (systemCode(error) === 'EIO') throw error;
      return warning(
        `system.db could not be copied to be checked. ${explain(error)}`,
        'set TMPDIR to a folder with room.',
      );
    }
    try {
      db = openDatabase(join(folder, 'system.db'), SYSTEM_MIGRATIONS);
      refuseNewerUsers(data);
    } catch (error) {
      if (hasCode(error, 'conflict'))
        return failure(
          error.message,
          'install that version again, or restore a backup from before the upgrade.',
        );
      if (systemCode(error) === 'EACCES')
        return failure(
          explain(error),
          "give it to the daemon's user with chown, and run the doctor as that user.",
        );
      return failure(explain(error).replace(folder, data.root), RESTORE_IT);
    }
    const verdict = checkIntegrity(db);
    for (const key of verdict.state === 'ok' ? ['image', 'image_refreshed_at'] : []) {
      const value = new Meta(db).get(key);
      if (value) image.set(key, value);
    }
    return verdict;
  }

  function checkKey(): Verdict | undefined {
    if (!db || !settings) return undefined;
    // Without `write`, so that no key is made or rotated.
    const { name, read } = keySource(settings.master_key, settings.master_key_file ?? data.masterKeyFile);
    new Keyring(db, { name, read });
    return ok('It opens all that is encrypted.');
  }

  try {
    const findings = await runChecks([{ name: 'database', run: checkCopy, fix: RESTORE_IT }]);
    if (findings[0]?.state !== 'ok') return { findings, image };
    const fix = 'do as that says. If a variable gives the daemon its key, set it for the doctor too.';
    return {
      findings: [...findings, ...(await runChecks([{ name: 'master key', run: checkKey, fix }]))],
      image,
    };
  } finally {
    db?.close();
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

/** A version may have migrated these alone. The older one would then start, and fail each user's chat and memory. */
function refuseNewerUsers(data: DataFolder): void {
  const ids = existsSync(data.users) ? readdirSync(data.users) : [];
  for (const file of ids.map((id) => data.userDatabase(id)).filter(existsSync))
    refuseNewer(relative(data.root, file), peekVersion(file), USER_MIGRATIONS);
}

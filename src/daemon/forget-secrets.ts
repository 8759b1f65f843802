import { existsSync } from 'node:fs';
import type { DataFolder } from '../core/data-folder.ts';
import { BerthError } from '../core/errors.ts';
import { createLog } from '../core/log.ts';
import { Audit } from '../store/audit.ts';
import { openDatabase } from '../store/database.ts';
import { lockDataFolder } from '../store/lock.ts';
import { SYSTEM_MIGRATIONS } from '../store/system-schema.ts';

const LONGEST_RETENTION_DAYS = 36_500;

/** The way out when the master key is lost, and so the daemon does not start. Gives how many values went. */
export function forgetSecrets(data: DataFolder): number {
  if (!existsSync(data.systemDatabase)) {
    throw new BerthError('not_found', `${data.root} is not a data folder of Berth's. Set BERTH_DATA_DIR.`);
  }
  const unlock = lockDataFolder(data);
  const db = openDatabase(data.systemDatabase, SYSTEM_MIGRATIONS);
  try {
    const count = db.transaction(() => {
      // A key can be typed in again and a conversation cannot, so those wait for the master key to turn up.
      db.exec(`DELETE FROM data_keys WHERE purpose != 'conversations';
        UPDATE data_keys SET lost = 1, retired = 1;
        UPDATE providers SET sealed_key = NULL`);
      return db.prepare('DELETE FROM secrets').run().changes;
    })();
    const audit = new Audit(db, createLog({ log_level: 'error' }), LONGEST_RETENTION_DAYS);
    audit.record('security.secrets_forgotten', { details: { count } });
    return count;
  } finally {
    db.close();
    unlock();
  }
}

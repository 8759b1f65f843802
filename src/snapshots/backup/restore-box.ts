import { existsSync, readFileSync, renameSync, statSync } from 'node:fs';
import type { DataFolder } from '../../core/data-folder.ts';
import { BerthError } from '../../core/errors.ts';
import { readSettingsDocument, settingName } from '../../core/load-settings.ts';
import { makeOwnedFolder, type Owner } from '../../core/owner.ts';
import { saveSettings } from '../../core/save-settings.ts';
import { type SettingName, settingsSchema } from '../../core/settings.ts';
import { makeUserFolders } from '../../files/mount-points.ts';
import type { KeySource } from '../../secrets/master-key.ts';
import type { Database } from '../../store/database.ts';
import { Meta } from '../../store/meta.ts';
import { partsOf } from '../parts.ts';
import { recoveryKey, saveRecoveryKey } from '../recovery-key.ts';
import { markWhole } from './swap.ts';
import { adoptKeys, type Unpacking, unpackParts, unpackRecords } from './unpack.ts';

export interface Receiver {
  db: Database;
  data: DataFolder;
  owner: Owner;
  masterKeys: KeySource;
}

/** They describe a machine, and on another could keep Berth from starting. */
const OF_THE_MACHINE: string[] = [
  'host',
  'port',
  'public_url',
  'trusted_proxies',
  'ca_bundle',
  'master_key',
  'master_key_file',
] satisfies SettingName[];

/** Unpacks a whole box beside the running one. It takes its place at the next start: see swap.ts. Gives notes. */
export async function restoreBox(
  box: Receiver,
  unpacking: Unpacking,
  onRecords: (db: Database) => void,
): Promise<string[]> {
  const { into, archive } = unpacking;
  requireOneDisk(box.data);
  const db = await unpackRecords(unpacking);
  try {
    const adoptAgain = adoptKeys(db, into, box.masterKeys);
    const parts = partsOf(db, into);
    const notes = await unpackParts(unpacking, parts);
    for (const { name } of parts) {
      const [kind, id = ''] = name.split(':');
      if (kind === 'user') makeUserFolders(into, id, box.owner);
      else makeOwnedFolder(into.spaceFiles(id), box.owner);
    }
    adoptAgain();

    const sameKey = archive.repository.key === recoveryKey(box.data.recoveryKeyFile);
    // So that this box can go on with the same repository.
    if (!sameKey) saveRecoveryKey(into.recoveryKeyFile, archive.repository.key);
    keepIdentity(db, box.db, sameKey);
    notes.push(...linkedNotes(db), ...mergeSettings(into, box.data));
    onRecords(db);
    db.close();
    markWhole(box.data, new Meta(box.db).installationId());
    return notes;
  } finally {
    db.close();
  }
}

/** The old box may still run, even on this engine. So its containers, and where it sends its backups, stay its own. */
function keepIdentity(restored: Database, running: Database, sameKey: boolean): void {
  restored.exec(`DELETE FROM meta; DELETE FROM data_keys WHERE purpose = 'backups';
    DELETE FROM computers WHERE NOT always_awake;
    REPLACE INTO computers (id, always_awake) SELECT id, 1 FROM computers;
    DELETE FROM sandboxes; DELETE FROM discards;
    UPDATE disk_use SET stale = 1`);
  const copy = (table: string, condition: string): void => {
    for (const row of running.prepare<[], unknown[]>(`SELECT * FROM ${table} WHERE ${condition}`).raw().all())
      restored.prepare(`INSERT INTO ${table} VALUES (${row.map(() => '?')})`).run(row);
  };
  copy('meta', sameKey ? 'true' : "key NOT LIKE 'backup%' AND key NOT LIKE 'snapshot%'");
  if (sameKey) copy('data_keys', "purpose = 'backups'");
}

/** The backup's settings fill in what this box's file does not say. Its own file is kept beside, as it was. */
function mergeSettings(into: DataFolder, data: DataFolder): string[] {
  if (!existsSync(into.settingsFile)) return [];
  const read = (file: string): [string, unknown][] =>
    Object.entries(readSettingsDocument(file).toJS() ?? {}).map(([name, value]) => [
      settingName(name),
      value,
    ]);
  const same =
    existsSync(data.settingsFile) && readFileSync(data.settingsFile).equals(readFileSync(into.settingsFile));
  renameSync(into.settingsFile, into.restoredSettingsFile);
  if (same) return [];
  try {
    const own = new Map(read(data.settingsFile));
    const wanted = read(into.restoredSettingsFile).filter(([name]) => !own.has(name));
    const fitting = wanted.filter(
      ([name, value]) =>
        !OF_THE_MACHINE.includes(name) && settingsSchema.safeParse({ [name]: value }).success,
    );
    if (fitting.length > 0) saveSettings(data.settingsFile, Object.fromEntries(fitting));
    const left = wanted.filter((setting) => !fitting.includes(setting)).map(([name]) => name);
    return left.length > 0
      ? [`These settings were not taken over: ${left.join(', ')}. ${data.restoredSettingsFile} has them.`]
      : [];
  } catch {
    return [`The backup's settings could not be taken over. ${data.restoredSettingsFile} has them.`];
  }
}

function linkedNotes(db: Database): string[] {
  return db
    .prepare<[], { name: string; linked_path: string }>(
      'SELECT name, linked_path FROM spaces WHERE linked_path IS NOT NULL',
    )
    .all()
    .map(
      ({ name, linked_path }) =>
        `The folder ${name} is linked to ${linked_path} on this machine. Its files are not in backups.`,
    );
}

function requireOneDisk(data: DataFolder): void {
  const apart = [data.users, data.spaces, data.trash].find(
    (folder) => existsSync(folder) && statSync(folder).dev !== statSync(data.root).dev,
  );
  if (apart)
    throw new BerthError(
      'conflict',
      `${apart} is on a disk of its own. Restore into a data folder that is all on one, and move it afterwards.`,
    );
}

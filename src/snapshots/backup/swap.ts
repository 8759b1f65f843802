import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { DataFolder } from '../../core/data-folder.ts';
import { timestamp } from '../../core/time.ts';
import type { Engine } from '../../engine/engine.ts';
import { INSTALLATION_LABEL } from '../../runtime/confinement.ts';

interface Mark {
  installation: string;
  /** The name in the trash of what the restore replaces. */
  aside: string;
}

/** From here on the restore will happen, whatever stops the daemon. */
export function markWhole(data: DataFolder, installation: string): void {
  for (const folder of foldersOf(new DataFolder(data.restoring))) mkdirSync(folder, { recursive: true });
  const mark: Mark = { installation, aside: `box-${timestamp().replace(/\D/g, '')}` };
  writeFileSync(`${markFile(data)}.new`, JSON.stringify(mark), { flush: true });
  renameSync(`${markFile(data)}.new`, markFile(data));
}

/**
 * Before the database is opened: puts a restored box in place, and what was there into the trash. Each thing
 * leaves the restored folder by one rename, so after a crash this finds what is still to do.
 */
export async function swapInRestoredBox(data: DataFolder, engine: Engine): Promise<void> {
  if (!existsSync(markFile(data))) return;
  const { installation, aside }: Mark = JSON.parse(readFileSync(markFile(data), 'utf8'));
  // One that ran on would keep the old folders mounted.
  for (const { id } of await engine.list({ key: INSTALLATION_LABEL, value: installation }))
    await engine.remove(id);

  const restored = new DataFolder(data.restoring);
  const trash = join(data.trash, aside);
  mkdirSync(trash, { recursive: true });
  const swap = (path: string, ...along: string[]): void => {
    if (!existsSync(path)) return;
    const name = relative(restored.root, path);
    for (const old of [...along, name])
      if (existsSync(join(data.root, old))) renameSync(join(data.root, old), join(trash, old));
    renameSync(path, join(data.root, name));
  };
  swap(restored.systemDatabase, 'system.db-wal', 'system.db-shm');
  // Snapshots go with the key that opens them.
  swap(restored.recoveryKeyFile, relative(data.root, data.snapshots));
  for (const path of [...foldersOf(restored), restored.restoredSettingsFile]) swap(path);
  rmSync(restored.root, { recursive: true });
}

function foldersOf({ users, spaces, sharedSkills, agents, tools }: DataFolder): string[] {
  return [users, spaces, sharedSkills, agents, tools];
}

function markFile(data: DataFolder): string {
  return join(data.restoring, 'whole.json');
}

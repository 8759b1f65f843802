import { existsSync, lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { DataFolder } from '../core/data-folder.ts';
import { readFileSet } from '../core/digest.ts';
import { explain } from '../core/errors.ts';
import type { Log } from '../core/log.ts';
import { packagePath } from '../core/package.ts';
import { Trash, type TrashOptions } from '../files/trash.ts';
import { README } from '../namespace/router.ts';
import { SIGNPOSTS } from '../namespace/signposts.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { Shelf } from '../skills/shelf.ts';
import type { Skills } from '../skills/skills.ts';
import type { Discards } from '../store/discards.ts';
import { publish, publishTree } from '../store/shipped.ts';

interface Untidy {
  skills: Skills;
  runtime: Runtime;
}

const SWEEP_INTERVAL_MS = 6 * 3600_000;

/** Puts the files that every container mounts in place. */
export function publishShippedFiles(data: DataFolder): void {
  publish(data.shippedFolder('docs'), readFileSet(packagePath('agents/docs')));
  for (const name of ['user-memory', 'shared-memory'] as const) {
    publish(data.shippedFolder(name), { [README]: SIGNPOSTS[name] });
  }
  publishTree(data.shippedFolder('skills'), packagePath('skills'));
  for (const folder of [data.sharedSkills, data.tools]) mkdirSync(folder, { recursive: true });
}

/** Finishes what a crash cut short and nobody may see half done. `tidy` does the rest, which grows with the users. */
export function recover(data: DataFolder, discards: Discards): void {
  new Shelf(data.sharedSkills).recover();
  discards.finish();
}

/**
 * Removes the unfinished writes of earlier runs, finishes each user's skill installs, and prunes containers and
 * images, now and then until the returned function is called. Requests are served meanwhile.
 */
export function tidy(data: DataFolder, { skills, runtime }: Untidy, log: Log): () => void {
  let stopped = false;
  const warn = (error: unknown): void => {
    if (!stopped) log.warn({ cause: explain(error) }, 'tidying up failed');
  };
  async function sweep(): Promise<void> {
    for (const { id, folder } of backstages(data)) {
      await setImmediate();
      if (stopped) return;
      await removeLeftovers(join(folder, 'staging')).catch(warn);
      skills.recover(id);
    }
    if (!stopped) await runtime.prune();
  }
  sweep().catch(warn);
  const timer = setInterval(() => sweep().catch(warn), SWEEP_INTERVAL_MS).unref();
  return () => {
    stopped = true;
    clearInterval(timer);
  };
}

/** What changed since this process began is an upload under way. */
async function removeLeftovers(staging: string): Promise<void> {
  for (const name of existsSync(staging) ? readdirSync(staging) : []) {
    const path = join(staging, name);
    const changed = lstatSync(path, { throwIfNoEntry: false })?.ctimeMs ?? Infinity;
    if (changed < performance.timeOrigin) await rm(path, { recursive: true, force: true });
  }
}

/** A new database would know none of the homes, and everybody would seem to have lost theirs. */
export function refuseLostDatabase(data: DataFolder): void {
  if (existsSync(data.systemDatabase) || backstages(data).length === 0) return;
  throw new Error(
    `${data.systemDatabase} is missing, but that folder has people's files. Put it back, or choose an empty data folder.`,
  );
}

/** Erases expired trash now and then, until the returned function is called. */
export function sweepTrash(
  data: DataFolder,
  options: TrashOptions,
  log: Log,
  onErased: (areaId: string) => void,
): () => void {
  let stopped = false;
  async function sweep(): Promise<void> {
    for (const { id, folder } of backstages(data)) {
      await setImmediate();
      if (stopped) return;
      const erased = await Trash.at(id, folder, options)
        .eraseExpired()
        .catch((error: unknown) => {
          log.warn({ folder, cause: explain(error) }, 'old trash could not be erased');
        });
      if (erased && !stopped) onErased(id);
    }
  }
  void sweep();
  const timer = setInterval(sweep, SWEEP_INTERVAL_MS).unref();
  return () => {
    stopped = true;
    clearInterval(timer);
  };
}

function backstages(data: DataFolder): { id: string; folder: string }[] {
  return [data.users, data.spaces].flatMap((parent) => {
    // Only names that are ids, since a disk mounted here brings a lost+found.
    const ids = existsSync(parent) ? readdirSync(parent).filter((name) => /^[0-9a-z]{14}$/.test(name)) : [];
    return ids.map((id) => ({ id, folder: join(parent, id) }));
  });
}

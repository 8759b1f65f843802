import type { z } from 'zod';
import type { Progressing } from '../http/progress.ts';
import type { backupBody, restoreBody, sourceBody } from '../http/routes/backups.ts';
import type { BackupDone } from '../snapshots/backup/backups.ts';
import type { BackupItem } from '../snapshots/backup/choose.ts';
import type { Recovered } from '../snapshots/backup/recovery.ts';
import type { BackupStatus } from '../snapshots/backup/status.ts';
import type { Progress } from '../snapshots/job.ts';
import type { PastListing, SnapshotItem } from '../snapshots/members/past.ts';
import type { Restored, RestoreRequest } from '../snapshots/members/restores.ts';
import type { RestoreItem, Undone } from '../snapshots/members/undoing.ts';
import type { Round } from '../snapshots/round.ts';
import { type Abortable, path as at, type Transport } from './transport.ts';

/** For long work, which goes on even if the signal ends the wait for it. */
export interface Followed extends Abortable {
  onProgress?(progress: Progress): void;
}

export function snapshotsApi(http: Transport) {
  async function follow<Result>(
    route: string,
    json: unknown,
    { onProgress, signal }: Followed = {},
  ): Promise<Result> {
    let last: unknown;
    for await (const { type, ...event } of http.events<Progressing<object>>(route, 'done', {
      json,
      signal,
    })) {
      if (type === 'progress') onProgress?.(event as Progress);
      last = event;
    }
    return last as Result;
  }

  return {
    /** Where a `path` is optional, it is anywhere in the home, shared folder or project that is meant. */
    snapshots: {
      list: (path?: string) =>
        http.json<{ area: string; snapshots: SnapshotItem[] }>('GET', '/v1/snapshots', { query: { path } }),
      take: (path?: string) =>
        http.json<SnapshotItem & { area: string }>('POST', '/v1/snapshots', { json: { path } }),
      files: (id: string, path?: string, options?: Abortable) =>
        http.json<PastListing>('GET', at`/v1/snapshots/${id}/files`, { query: { path }, ...options }),
      restore: (json: Omit<RestoreRequest, 'snapshot'> & { snapshot?: string }, options?: Followed) =>
        follow<Restored>('/v1/restores', json, options),
      restores: (path?: string) =>
        http.json<{ restores: RestoreItem[] }>('GET', '/v1/restores', { query: { path } }),
      undo: (id: string, path?: string, options?: Followed) =>
        follow<Undone>(at`/v1/restores/${id}/undo`, { path }, options),
    },

    backup: {
      status: () => http.json<BackupStatus>('GET', '/v1/backup'),
      run: (json: z.input<typeof backupBody> = {}, options?: Followed) =>
        follow<BackupDone>('/v1/backup', json, options),
      stop: () => http.json<BackupStatus>('DELETE', '/v1/backup'),
      snapshot: (options?: Followed) => follow<Round>('/v1/backup/snapshot', undefined, options),
      check: (options?: Followed) => follow<{ repository: string }>('/v1/backup/check', undefined, options),
      key: () => http.json<{ recovery_key: string }>('POST', '/v1/backup/key'),
      list: (json: z.input<typeof sourceBody> = {}) =>
        http.json<{ backups: BackupItem[] }>('POST', '/v1/backup/list', { json }),
      restore: (json: z.input<typeof restoreBody>, options?: Followed) =>
        follow<Recovered>('/v1/backup/restore', json, options),
    },
  };
}

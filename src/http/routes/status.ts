import type { Space } from '../../runtime/doctor/disk.ts';
import type { Finding } from '../../runtime/doctor/findings.ts';
import { type Route, route } from '../route.ts';

/** The box at a glance. */
export interface Status {
  /** Failures, then warnings. */
  attention: Finding[];
  version: string;
  started_at: string;
  url: string;
  engine: { up: boolean };
  image: { tag: string; state: 'ready' | 'building' | 'missing' | 'unknown' };
  users: { active: number; deactivated: number };
  /** Each active user's is awake, asleep or failing. */
  computers: {
    awake: number;
    asleep: number;
    failing: number;
    restart_pending: number;
    sandboxes_awake: number;
  };
  /** Of the data folder. */
  disk: Space & { used_bytes: Record<'user' | 'folder' | 'project', number> };
  /** When the whole box last had a snapshot, and a backup off the box. */
  saved: { snapshot_at: string | null; backup_at: string | null };
  memory: { daemon_bytes: number; free_bytes: number; size_bytes: number };
  /** Over the last minute. */
  load: number;
}

export function statusRoutes(status: () => Promise<Status>, scrape: () => Promise<string>): Route[] {
  return [
    route({ method: 'GET', path: '/v1/status', needs: 'admin', handle: () => status() }),
    route({
      method: 'GET',
      path: '/metrics',
      needs: 'metrics.read',
      async handle({ outgoing }) {
        const text = await scrape();
        outgoing.setHeader('content-type', 'text/plain; version=0.0.4; charset=utf-8').end(text);
        return undefined;
      },
    }),
  ];
}

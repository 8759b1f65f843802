import type { Log } from '../core/log.ts';
import type { Mount } from '../engine/engine.ts';
import type { Whereabouts } from './whereabouts.ts';

/** A filter that leaves out a mount which would keep a whole container from starting, and says so once. */
export function mountable({ obstacle }: Whereabouts, log: Log): (mount: Mount) => boolean {
  const reported = new Set<string>();
  return (mount) => {
    const reason = obstacle(mount);
    if (reason && !reported.has(mount.target)) {
      reported.add(mount.target);
      log.warn({ path: mount.target, source: mount.source, reason }, 'a folder is left out of the shell');
    }
    return !reason;
  };
}

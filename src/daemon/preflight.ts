import { BerthError, explain, hasCode } from '../core/errors.ts';
import type { Log } from '../core/log.ts';
import type { Settings } from '../core/settings.ts';
import type { Engine } from '../engine/engine.ts';
import { enforceableLimits, type Site } from '../runtime/spec.ts';

/** Makes sure that the engine answers, and gives its kind and the limits that it can enforce. */
export async function checkEngine(
  engine: Engine,
  settings: Settings,
  log: Log,
): Promise<Pick<Site, 'engineKind' | 'limits'>> {
  const info = await engine.info().catch((error: unknown) => {
    const cause = explain(hasCode(error, 'engine_unavailable') ? error.cause : error);
    throw new BerthError(
      'engine_unavailable',
      `Berth needs a Docker engine, and none answers.\n  Cause: ${cause}\n  Fix: ${fixFor(cause)}`,
    );
  });
  for (const [limit, enforced] of Object.entries(info.enforces)) {
    if (!enforced) log.warn(`this kernel cannot limit a container's ${limit}, so that limit is off`);
  }
  return { engineKind: info.kind, limits: enforceableLimits(settings, info) };
}

function fixFor(cause: string): string {
  if (/not installed/.test(cause)) {
    return 'install Docker. On Debian or Ubuntu: sudo apt-get install docker.io (in a checkout, `npm start` does it).';
  }
  if (/permission denied/i.test(cause)) {
    return 'join the docker group with `sudo usermod -aG docker $USER`, then log in again.';
  }
  if (process.env.DOCKER_HOST) return 'start the engine that DOCKER_HOST names, or unset that variable.';
  return 'start Docker, with `sudo systemctl start docker` or by opening Docker Desktop.';
}

import { BerthError } from '../core/errors.ts';
import type { Log } from '../core/log.ts';
import type { Settings } from '../core/settings.ts';
import type { Engine } from '../engine/engine.ts';
import { silentEngine } from '../runtime/doctor/findings.ts';
import { enforceableLimits, type Site } from '../runtime/spec.ts';

/** Makes sure that the engine answers, and gives its kind and the limits that it can enforce. */
export async function checkEngine(
  engine: Engine,
  settings: Settings,
  log: Log,
): Promise<Pick<Site, 'engineKind' | 'limits'>> {
  const info = await engine.info().catch((error: unknown) => {
    const { detail, fix } = silentEngine(error);
    throw new BerthError(
      'engine_unavailable',
      `Berth needs a Docker engine, and none answers.\n  Cause: ${detail}\n  Fix: ${fix}`,
    );
  });
  for (const [limit, enforced] of Object.entries(info.enforces)) {
    if (!enforced) log.warn(`this kernel cannot limit a container's ${limit}, so that limit is off`);
  }
  return { engineKind: info.kind, limits: enforceableLimits(settings, info) };
}

import type { DataFolder } from '../core/data-folder.ts';
import { BerthError } from '../core/errors.ts';
import type { Log } from '../core/log.ts';
import type { Settings } from '../core/settings.ts';
import { dockerEngine } from '../engine/docker.ts';
import { silentEngine } from '../runtime/doctor/findings.ts';
import { enforceableLimits } from '../runtime/spec.ts';
import type { Foundations } from './assemble/assemble.ts';
import { place } from './whereabouts.ts';

/** Makes sure that the engine answers, and gives it fitted to this box, with what it can do. */
export async function checkEngine(
  data: DataFolder,
  settings: Settings,
  log: Log,
): Promise<Pick<Foundations, 'engine' | 'abilities' | 'whereabouts'>> {
  const info = await dockerEngine.info().catch((error: unknown) => {
    const { detail, fix } = silentEngine(error);
    throw new BerthError(
      'engine_unavailable',
      `Berth needs a Docker engine, and none answers.\n  Cause: ${detail}\n  Fix: ${fix}`,
    );
  });
  for (const [limit, enforced] of Object.entries(info.enforces)) {
    if (!enforced) log.warn(`this kernel cannot limit a container's ${limit}, so that limit is off`);
  }
  const abilities = {
    engineKind: info.kind,
    podman: info.podman,
    engineFolder: info.folder,
    limits: enforceableLimits(settings, info),
  };
  return { ...(await place(info, data, settings, log)), abilities };
}

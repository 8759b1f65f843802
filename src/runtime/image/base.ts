import { packagePath } from '../../core/package.ts';
import type { Engine, Work } from '../../engine/engine.ts';
import type { Step } from './progress.ts';

const OFFICIAL = 'debian:trixie-slim';
const BOOTSTRAPPED = 'berth-debian:trixie';
const REGISTRY_PATIENCE_MS = 10_000;

/** Finds, pulls or else bootstraps a Debian 13 image, and gives its tag. */
export async function baseImage(engine: Engine, step: Step): Promise<string> {
  // An old one will do, because the build upgrades every package.
  for (const tag of [OFFICIAL, BOOTSTRAPPED]) if (await engine.hasImage(tag)) return tag;
  try {
    await step(`Pulling ${OFFICIAL}`, (work) => pullUnlessSilent(engine, work));
    return OFFICIAL;
  } catch {
    await step("That could not be pulled, so bootstrapping it from Debian's archive", (work) =>
      engine.importImage(BOOTSTRAPPED, packagePath('scripts/bootstrap-base'), work),
    );
    return BOOTSTRAPPED;
  }
}

/** A firewall that drops packets would keep the pull waiting for minutes. */
async function pullUnlessSilent(engine: Engine, work: Work): Promise<void> {
  const impatience = new AbortController();
  const timer = setTimeout(() => impatience.abort(), REGISTRY_PATIENCE_MS);
  try {
    await engine.pull(OFFICIAL, {
      signal: AbortSignal.any([work.signal, impatience.signal]),
      onLine(line) {
        clearTimeout(timer);
        work.onLine(line);
      },
    });
  } finally {
    clearTimeout(timer);
  }
}

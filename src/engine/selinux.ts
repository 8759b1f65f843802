import { hasCode } from '../core/errors.ts';
import type { Engine } from './engine.ts';

/**
 * An engine that gives the data folder SELinux's label for content that containers share, before it first mounts
 * anything. The whole folder, because a file keeps its label when it is renamed in from staging or from the trash.
 * Nothing else is ever relabelled. `folder` is the host's path.
 */
export function withSharedLabel(engine: Engine, folder: string): Engine {
  let labelling: Promise<void> | undefined;
  function labelled(image: string): Promise<void> {
    labelling ??= label(engine, folder, image).catch((error: unknown) => {
      labelling = undefined;
      throw error;
    });
    return labelling;
  }
  return {
    ...engine,
    run: (spec) => labelled(spec.image).then(() => engine.run(spec)),
    runHelper: (helper) => labelled(helper.image).then(() => engine.runHelper(helper)),
    // These reach a backup's folder, which is not Berth's to relabel, and may run before any other.
    openHelper: (helper) => engine.openHelper({ ...helper, unlabelled: true }),
  };
}

/** It asks first, since the engine would walk every file at every start. */
async function label(engine: Engine, folder: string, image: string): Promise<void> {
  const probe = {
    image,
    capabilities: ['DAC_OVERRIDE'],
    mounts: [{ source: folder, target: '/data', writable: true }],
    command: ['sh', '-c', 'test -w /data && echo writable || true'],
  };
  if (await engine.runHelper(probe)) return;
  const fix = `SELinux keeps containers out of the data folder. An admin can run: chcon -R -t container_file_t -l s0`;
  try {
    // Only `--volume` can relabel, and it splits on colons.
    if (!folder.includes(':') && (await engine.runHelper({ ...probe, relabels: folder }))) return;
  } catch (cause) {
    throw hasCode(cause, 'engine_unavailable') ? cause : new Error(`${fix} ${folder}`, { cause });
  }
  throw new Error(`${fix} ${folder}`);
}

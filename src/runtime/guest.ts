import { digest, readFileSet } from '../core/digest.ts';
import { LIMITS } from '../core/limits.ts';
import type { Owner } from '../core/owner.ts';
import { packagePath } from '../core/package.ts';
import { publish } from '../store/shipped.ts';
import { WINDOW_BYTES } from './channel/frames.ts';
import { GUEST_TARGET, PYTHON } from './spec.ts';

/** Copies the guest to the folder that containers mount, and gives the command that starts it in one. */
export function installGuest(folder: string, owner: Owner): string[] {
  const files = readFileSet(packagePath('runtime-image/guest'));
  publish(folder, files);
  const config = {
    version: digest(files),
    ...owner,
    window_bytes: WINDOW_BYTES,
    output_end_bytes: LIMITS.outputEndBytes,
    output_file_bytes: LIMITS.outputFileBytes,
    output_files: LIMITS.outputFiles,
    background_jobs: LIMITS.backgroundJobs,
    restore_seconds: LIMITS.restoreSeconds,
    restore_wait_seconds: LIMITS.restoreWaitSeconds,
  };
  return [...PYTHON, `${GUEST_TARGET}/main.py`, JSON.stringify(config)];
}

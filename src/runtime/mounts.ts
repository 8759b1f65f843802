import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { explain, hasCode } from '../core/errors.ts';
import type { Log } from '../core/log.ts';
import { mountsInside } from '../core/mount-table.ts';
import type { Container, Mount } from '../engine/engine.ts';
import { type Mounted, missingMounts } from './drift.ts';
import { GUEST_TARGET, type PlannedMount, PYTHON } from './spec.ts';
import type { Subject } from './subject.ts';

const DISK_PATIENCE_MS = 2000;

/** By directory, until the system answers. */
const asking = new Map<string, Promise<boolean>>();

/** What a container has mounted. The engine does not know of attached mounts, so they come from the record. */
export function mountsOf({ record }: Subject, container: Container): Mounted {
  const recorded = container.state === 'stopped' ? undefined : record.mounts(startOf(container));
  return recorded ?? { held: container.mounts, visible: container.mounts };
}

/**
 * Leaves out a linked directory whose disk is missing, which would keep the whole container from starting, or that
 * could not be kept read-only.
 */
export async function available(
  { host }: Subject,
  mounts: PlannedMount[],
  alreadyMounted: Mount[],
): Promise<PlannedMount[]> {
  const present = await Promise.all(
    mounts.map((mount) => {
      if (!mount.optional || alreadyMounted.some(({ source }) => source === mount.source)) return true;
      return (mount.writable || staysReadOnly(mount, host.log)) && exists(mount.source);
    }),
  );
  return mounts.filter((_, index) => present[index]);
}

/** Gives a running container exactly these mounts, with its processes untouched. False if the engine cannot. */
export async function attach(
  subject: Subject,
  container: Container,
  desired: Mount[],
  image: string,
): Promise<boolean> {
  const { id, host, record } = subject;
  const { held, visible } = mountsOf(subject, container);
  const missing = missingMounts(desired, visible);
  const plan = host.plan(id);
  // The plan is read again in the same turn as the record is written, so a revocation either comes before,
  // and this stops, or after, and finds the mount in the record.
  if (!plan || missingMounts(missing, plan.mounts).length > 0) return true;
  const nowHeld = [...held, ...missingMounts(missing, held)];
  record.saveMounts(startOf(container), { held: nowHeld, visible });

  try {
    plan.layOut([...visible, ...missing]);
    if (missing.length > 0) await runAttachHelper(subject, container, missing, image);
  } catch (error) {
    if (hasCode(error, 'engine_unavailable')) throw error;
    host.log.warn({ computer: plan.title, cause: explain(error) }, 'a mount could not be attached');
    host.plan(id)?.layOut(visible);
    return false;
  }
  record.saveMounts(startOf(container), { held: nowHeld, visible: desired });
  host.plan(id)?.layOut(desired);
  return true;
}

export function runAttachHelper(
  { host }: Subject,
  container: Container,
  mounts: Mount[],
  image: string,
): Promise<unknown> {
  return host.engine.runHelper({
    image,
    seesHostProcesses: true,
    capabilities: ['SYS_ADMIN', 'SYS_CHROOT', 'SYS_PTRACE', 'DAC_READ_SEARCH'],
    mounts: [
      { source: host.site.guestFolder, target: GUEST_TARGET, writable: false },
      ...mounts.map((mount, index) => ({ ...mount, target: `/attach/${index}` })),
    ],
    command: [
      ...PYTHON,
      `${GUEST_TARGET}/attach.py`,
      String(container.pid),
      container.id,
      ...mounts.map(({ target }) => target),
    ],
  });
}

/** Attached mounts are gone after a restart, so they are keyed on the start. */
function startOf(container: Container): string {
  return `${container.id} ${container.startedAt}`;
}

/** Engines before 25, and kernels before 5.12, leave a mount inside a read-only bind writable. */
function staysReadOnly({ source, target }: Mount, log: Log): boolean {
  const nested = mountsInside(source).find(({ options }) => !options.includes('ro'));
  if (!nested) return true;
  const reason = `a writable disk is mounted inside it, at ${nested.point}. Mount that read-only, or elsewhere`;
  log.warn({ path: target, source, reason }, 'a folder is left out of the shell');
  return false;
}

/** One question at a time: each to a silent NAS keeps one of Node's four file threads until the silence ends. */
function exists(folder: string): Promise<boolean> {
  const asked = asking.get(folder);
  if (asked) return asked;
  const answer = stat(folder)
    .then(
      (stats) => stats.isDirectory(),
      () => false,
    )
    .finally(() => asking.delete(folder));
  const inTime = Promise.race([answer, sleep(DISK_PATIENCE_MS, false, { ref: false })]);
  asking.set(folder, inTime);
  return inTime;
}

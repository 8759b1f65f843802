import { hasCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Container, ContainerSpec } from '../engine/engine.ts';
import { confinementOf, losses } from './confinement.ts';
import { type Drift, drift, missingMounts, reasonsFor } from './drift.ts';
import { attach, available, mountsOf } from './mounts.ts';
import { REACH_LABEL } from './network/names.ts';
import { desiredSpec } from './spec.ts';
import type { Subject } from './subject.ts';

export interface Outcome {
  action: 'reused' | 'started' | 'updated' | 'created' | 'recreated';
  containerId: string;
  reasons: string[];
  /** Changes that wait for the user's processes to end, until this time at the latest. */
  waiting?: {
    reasons: string[];
    deadline: number;
    unmounted: string[];
    /** Among them is access that the user has been given. */
    withholds: boolean;
  };
}

const AFTER_RECREATE =
  'Its processes ended and its own disk, /tmp too, was reset; the home is untouched, and installed packages are kept.';

/**
 * Reads what a computer is and what it should be, and makes the one into the other. With no drift this costs
 * one inspect and changes nothing. `demands` are reasons to recreate it whatever its state. Gives undefined
 * if the computer must not exist.
 */
export async function reconcile(
  subject: Subject,
  image: string,
  demands: string[],
): Promise<Outcome | undefined> {
  const { id, host, link, record } = subject;
  const observed = await host.observe(id);
  const plan = host.plan(id);
  if (!plan) {
    await retire(subject, observed);
    return undefined;
  }

  const reasons = [...demands];
  if (link.broken && (!observed || observed.state === 'stopped')) {
    record.leaveNotice(
      `This computer was ${observed ? 'stopped' : 'removed'} from outside Berth. ${observed ? 'Its processes ended.' : AFTER_RECREATE}`,
    );
    if (!observed) reasons.push('its container was removed');
  }

  const mounted = observed && observed.state !== 'stopped' ? mountsOf(subject, observed).held : [];
  const desired = desiredSpec(
    host.site,
    id,
    { ...plan, mounts: await available(subject, plan.mounts, mounted) },
    image,
  );
  const outcome = observed
    ? await converge(subject, desired, observed, demands)
    : { action: 'created' as const, containerId: await create(subject, desired), reasons };
  if (!observed && reasons.length > 0) record.noteRecreate(reasons);
  if (!outcome.waiting) record.stopWaiting();
  await guard(subject);
  await link.connect(outcome.containerId);
  if (outcome.action !== 'reused') {
    const why = outcome.reasons.length > 0 ? outcome.reasons : undefined;
    host.log.info({ computer: plan.title, reasons: why }, `container ${outcome.action}`);
  }
  return outcome;
}

/** Ends a container that holds more than its plan allows. It starts nothing, so it needs no turn and no image. */
export async function enforce(subject: Subject, observed: Container | undefined): Promise<void> {
  const { id, host } = subject;
  const plan = host.plan(id);
  if (!plan) return retire(subject, observed);
  if (!observed) return;
  const desired = desiredSpec(host.site, id, plan, observed.image);
  const reasons = reasonsFor(drift(desired, observed, mountsOf(subject, observed)), 'revoke');
  if (reasons.length === 0) return;
  await endContainer(subject, observed, reasons);
  host.log.info({ computer: plan.title, reasons }, 'container ended, to be recreated');
}

/** Ends a container and tells its user why, now if a command is running and again at their next one. */
export async function endContainer(subject: Subject, container: Container, reasons: string[]): Promise<void> {
  const why = `Berth restarted this computer because ${reasons.join('; ')}.`;
  if (container.state !== 'stopped' || subject.record.power === 'asleep') {
    subject.record.leaveNotice(`${why} ${AFTER_RECREATE}`);
  }
  subject.link.close(why);
  await subject.host.engine.remove(container.id);
  // Before the next is made, which may need the place of its network.
  const next = subject.host.plan(subject.id);
  if (next) subject.record.noteRecreate(reasons);
  if (JSON.stringify(next?.reach) !== container.labels[REACH_LABEL])
    await subject.host.networks.removeUnused();
}

async function retire(
  { id, host, link, record, farewell }: Subject,
  observed: Container | undefined,
): Promise<void> {
  link.close(farewell);
  host.awake.remove(id);
  if (observed) await host.engine.remove(observed.id);
  record.erase();
  link.savedResults.erase();
  await host.networks.removeUnused();
}

/**
 * Before anything of the user's runs: in a new container that is when the guest is dialled, but on an old one's
 * disk root may have changed what starts.
 */
async function guard({ host, confinement }: Subject): Promise<void> {
  if (confinement?.reach.mode !== 'none') await host.networks.guard();
}

/** Reads the plan again, since the host's folders must not be made for an account that has just gone. */
async function create(subject: Subject, desired: ContainerSpec): Promise<string> {
  const { id, host } = subject;
  const plan = host.plan(id);
  if (!plan) throw new Error('The account was closed meanwhile.');
  const mounts = await available(subject, desired.mounts, []);
  plan.layOut(mounts);
  subject.confinement = confinementOf(desired);
  return host.networks.run({ ...desired, mounts });
}

async function converge(
  subject: Subject,
  desired: ContainerSpec,
  observed: Container,
  demands: string[],
): Promise<Outcome> {
  const { host, link, record } = subject;
  subject.confinement = confinementOf(observed);
  let drifts = drift(desired, observed, mountsOf(subject, observed));
  const escalate = (remedy: Drift['remedy']): void => {
    drifts = drifts.map((each) => (each.remedy === remedy ? { ...each, remedy: 'recreate' } : each));
  };
  const recreate = async (): Promise<Outcome> => {
    const reasons = [...demands, ...drifts.map(({ reason }) => reason)];
    if (observed.state === 'broken') reasons.push('its container was left half removed');
    await endContainer(subject, observed, reasons);
    return { action: 'recreated', containerId: await create(subject, desired), reasons };
  };
  if (demands.length > 0 || observed.state === 'broken' || needs(drifts, 'revoke')) return recreate();

  if (!host.liveAttach) escalate('attach');
  if (needs(drifts, 'update') && !(await succeeds(host.engine.update(observed.id, desired.limits))))
    escalate('update');
  if (observed.state === 'stopped' && needs(drifts, 'recreate')) return recreate();

  await guard(subject);
  const running = await wake(subject, observed, needs(drifts, 'attach'));
  if (needs(drifts, 'attach') && !(await attach(subject, running, desired.mounts, desired.image)))
    escalate('attach');

  let waiting: Outcome['waiting'];
  if (needs(drifts, 'recreate')) {
    const deadline = record.startWaiting() + LIMITS.recreateWaitHours * 3600_000;
    if (Date.now() >= deadline || (await link.retireIfIdle(observed.id))) return recreate();
    const unmounted = missingMounts(desired.mounts, mountsOf(subject, running).visible).map(
      ({ target }) => target,
    );
    const withholds =
      unmounted.length > 0 || losses(confinementOf(desired), confinementOf(observed)).length > 0;
    waiting = { reasons: reasonsFor(drifts, 'recreate'), deadline, unmounted, withholds };
  }

  const reasons = reasonsFor(drifts, 'update', 'attach');
  if (observed.state !== 'running')
    reasons.unshift(record.power === 'asleep' ? 'it was asleep' : `the container was ${observed.state}`);
  const action = observed.state !== 'running' ? 'started' : reasons.length > 0 ? 'updated' : 'reused';
  return { action, containerId: observed.id, reasons, waiting };
}

/** A start gives a container another process and start time, so `inspectAgain` if those are needed. */
async function wake({ id, host }: Subject, observed: Container, inspectAgain: boolean): Promise<Container> {
  if (observed.state === 'paused') await host.engine.unpause(observed.id);
  if (observed.state !== 'stopped') return observed;
  host.plan(id)?.layOut(observed.mounts);
  await host.engine.start(observed.id);
  const started = inspectAgain ? await host.observe(id) : observed;
  if (!started) throw new Error('The container was removed as it started.');
  return started;
}

function needs(drifts: Drift[], remedy: Drift['remedy']): boolean {
  return drifts.some((each) => each.remedy === remedy);
}

/** False if the engine refuses a change in place, as it does a memory limit below what is in use. */
async function succeeds(change: Promise<void>): Promise<boolean> {
  try {
    await change;
    return true;
  } catch (error) {
    if (hasCode(error, 'engine_unavailable')) throw error;
    return false;
  }
}

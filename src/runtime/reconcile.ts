import { hasCode } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Container, ContainerSpec } from '../engine/engine.ts';
import { type Drift, drift, reasonsFor } from './drift.ts';
import type { Host } from './host.ts';
import type { Link } from './link.ts';
import type { ComputerRecord } from './records.ts';
import { desiredSpec } from './spec.ts';

export interface Subject {
  id: string;
  host: Host;
  link: Link;
  record: ComputerRecord;
}

export interface Outcome {
  action: 'reused' | 'started' | 'updated' | 'created' | 'recreated';
  containerId: string;
  reasons: string[];
  /** Changes that wait for the user's processes to end, until this time at the latest. */
  waiting?: { reasons: string[]; deadline: number };
}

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

  const desired = desiredSpec(host.site, id, plan, image);
  const outcome = observed
    ? await converge(subject, desired, observed, demands)
    : { action: 'created' as const, containerId: await host.create(desired), reasons: demands };
  if (!outcome.waiting) record.stopWaiting();
  await link.connect(outcome.containerId);
  if (outcome.action !== 'reused') {
    const reasons = outcome.reasons.length > 0 ? outcome.reasons : undefined;
    host.log.info({ computer: plan.title, reasons }, `container ${outcome.action}`);
  }
  return outcome;
}

/** Ends a container and tells its user why, now if a command is running and again at their next one. */
export async function endContainer(subject: Subject, container: Container, reasons: string[]): Promise<void> {
  const why = `Berth restarted this computer because ${reasons.join('; ')}.`;
  if (container.state !== 'stopped') {
    subject.record.leaveNotice(`${why} Its processes ended and /tmp was emptied; the home is untouched.`);
  }
  subject.link.close(why);
  await subject.host.engine.remove(container.id);
}

export async function retire(
  { host, link, record }: Subject,
  observed: Container | undefined,
): Promise<void> {
  link.close('This account was deactivated or deleted.');
  if (observed) await host.engine.remove(observed.id);
  record.erase();
  await host.removeUnusedNetwork();
}

async function converge(
  subject: Subject,
  desired: ContainerSpec,
  observed: Container,
  demands: string[],
): Promise<Outcome> {
  const { host, link, record } = subject;
  let drifts = drift(desired, observed);
  const recreate = async (): Promise<Outcome> => {
    const reasons = [...demands, ...drifts.map(({ reason }) => reason)];
    if (observed.state === 'broken') reasons.push('its container was left half removed');
    await endContainer(subject, observed, reasons);
    return { action: 'recreated', containerId: await host.create(desired), reasons };
  };
  if (demands.length > 0 || observed.state === 'broken' || needs(drifts, 'revoke')) return recreate();

  if (observed.state === 'paused') await host.engine.unpause(observed.id);
  if (needs(drifts, 'update') && !(await succeeds(host.engine.update(observed.id, desired.limits)))) {
    drifts = drifts.map((each) => (each.remedy === 'update' ? { ...each, remedy: 'recreate' } : each));
  }

  let waiting: Outcome['waiting'];
  if (needs(drifts, 'recreate')) {
    if (observed.state === 'stopped' || (await link.retireIfIdle(observed.id))) return recreate();
    const deadline = record.startWaiting() + LIMITS.recreateWaitHours * 3600_000;
    if (Date.now() >= deadline) return recreate();
    waiting = { reasons: reasonsFor(drifts, 'recreate'), deadline };
  }

  if (observed.state === 'stopped') await host.engine.start(observed.id);
  const reasons = reasonsFor(drifts, 'update');
  if (observed.state !== 'running') reasons.unshift(`the container was ${observed.state}`);
  const action = observed.state !== 'running' ? 'started' : reasons.length > 0 ? 'updated' : 'reused';
  return { action, containerId: observed.id, reasons, waiting };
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

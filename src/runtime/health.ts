import type { Container } from '../engine/engine.ts';
import type { Computer } from './computer.ts';
import type { Recreation } from './records.ts';
import { readUsage, type Usage } from './usage.ts';

export interface Condition {
  state: 'running' | 'stopped' | 'absent';
  /** It is not running because nobody needs it. The next call that does wakes it. */
  asleep: boolean;
  /** Its user's choice that it never sleeps. */
  always_awake: boolean;
  /** Why a recreate waits for the user's processes, and until when at most. */
  pending: { reason: string; deadline: string }[];
  last_recreate: Recreation | null;
}

/** For an admin, so it has nothing of what the user runs. */
export interface Health extends Condition {
  /** Null without a container. */
  image_current: boolean | null;
  /** Why the last reconcile failed, until one succeeds. */
  error: { at: string; message: string } | null;
  memory: Usage['memory'] | null;
}

type Seen = Pick<Container, 'state' | 'image'> | undefined;

export function conditionOf({ upkeep, record, asleep }: Computer, observed: Seen): Condition {
  const { reasons = [], deadline = 0 } = (observed && upkeep.waiting) ?? {};
  return {
    state: observed ? (observed.state === 'running' ? 'running' : 'stopped') : 'absent',
    asleep: asleep && observed?.state !== 'running',
    always_awake: record.alwaysAwake,
    pending: reasons.map((reason) => ({ reason, deadline: new Date(deadline).toISOString() })),
    last_recreate: record.lastRecreate,
  };
}

export async function healthOf(computer: Computer, observed: Seen): Promise<Health> {
  const usage = observed?.state === 'running' ? await readUsage(computer) : null;
  return {
    ...conditionOf(computer, observed),
    image_current: observed ? observed.image === computer.host.images.tag : null,
    error: computer.upkeep.failure ?? null,
    memory: usage?.memory ?? null,
  };
}

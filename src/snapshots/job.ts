import { BerthError, explain, hasCode } from '../core/errors.ts';
import { timestamp } from '../core/time.ts';
import type { Meta } from '../store/meta.ts';

export interface Progress {
  message: string;
  step?: number;
  steps?: number;
  /** Of this step. The total grows while restic is still counting. */
  bytes_done?: number;
  bytes_total?: number;
}

export interface Work {
  signal: AbortSignal;
  report(progress: Progress): void;
}

export interface Outcome {
  succeeded_at: string | null;
  /** Of the last run, if that failed. It may name a host path, so it is for an admin alone. */
  failure: { at: string; message: string } | null;
}

export function progressOf(step: Progress, bytes_done: number, bytes_total: number): Progress {
  return { ...step, bytes_done, bytes_total };
}

/** Long work of one kind, one run at a time. It goes on if whoever asked for it hangs up. */
export class Job {
  progress: Progress | null = null;
  readonly #meta: Meta;
  readonly #name: string;
  #running: { stopping: AbortController; ended: Promise<unknown> } | undefined;

  constructor(meta: Meta, name: 'snapshot' | 'backup' | 'restore') {
    this.#meta = meta;
    this.#name = name;
  }

  get outcome(): Outcome {
    return {
      succeeded_at: null,
      failure: null,
      ...JSON.parse(this.#meta.get(`${this.#name}_outcome`) ?? '{}'),
    };
  }

  async run<T>(report: Work['report'], work: (work: Work) => Promise<T>): Promise<T> {
    if (this.#running) throw new BerthError('conflict', `A ${this.#name} is under way. Wait for its end.`);
    const stopping = new AbortController();
    this.progress = { message: 'Starting' };
    const result = work({
      signal: stopping.signal,
      report: (progress) => {
        this.progress = progress;
        report(progress);
      },
    }).finally(() => {
      this.#running = undefined;
      this.progress = null;
    });
    this.#running = { stopping, ended: result.catch(() => undefined) };
    return result;
  }

  /** Remembers how `work` ended, across restarts. Being stopped is no failure. */
  async recording<T>(work: Promise<T>): Promise<T> {
    try {
      const result = await work;
      this.record({ succeeded_at: timestamp(), failure: null });
      return result;
    } catch (error) {
      if (!hasCode(error, 'cancelled'))
        this.record({ ...this.outcome, failure: { at: timestamp(), message: explain(error) } });
      throw error;
    }
  }

  record(outcome: Outcome): void {
    this.#meta.set(`${this.#name}_outcome`, JSON.stringify(outcome));
  }

  async stop(why: string): Promise<void> {
    this.#running?.stopping.abort(new BerthError('cancelled', why));
    await this.#running?.ended;
  }
}

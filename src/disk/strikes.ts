import { explain } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import type { Computer } from '../runtime/computer.ts';
import { endWriters, type Places, type Sighting, stopContainer } from '../runtime/writers.ts';
import type { Audit, Occurrence } from '../store/audit.ts';

/** A running container that can write to the places in trouble. */
export interface Suspect {
  computer: Computer;
  places: Places;
  user: Occurrence['subject'];
}

export interface Strike {
  /** What is full, for the audit log. */
  cause: string;
  /** The same for the user, with the way out. */
  why: string;
  /** Since the last strike. */
  grown: number;
  /** Goes straight to stopping containers. */
  urgent: boolean;
  /** Whose container may be stopped: one seen writing there, also one that wrote much anywhere, or failing those all. */
  stops: 'seen' | 'likely' | 'anybody';
}

/** One spell over a limit or in the reserve. Each time that the writing goes on, the answer is harder. */
export class Strikes {
  readonly #tell: { audit: Pick<Audit, 'record'>; log: Log };
  readonly #written = new Map<string, number>();
  #count = 0;

  constructor(tell: { audit: Pick<Audit, 'record'>; log: Log }) {
    this.#tell = tell;
  }

  /** True if it stopped containers. */
  async strike(suspects: Suspect[], { cause, why, grown, urgent, stops }: Strike): Promise<boolean> {
    const count = ++this.#count;
    const last = urgent || count >= LIMITS.diskStrikes;
    const seen = await Promise.all(
      suspects.map(async (suspect) => {
        const { computer, places, user } = suspect;
        const sighting = await endWriters(computer, { places, widely: count > 1 && !urgent, why });
        if (sighting?.writers.length)
          this.#tell.audit.record('security.disk_writer_ended', { subject: user, details: { cause } });
        const wroteMuch = sighting && this.#wroteMuch(computer.id, sighting, grown) && stops !== 'seen';
        return { suspect, silent: !sighting, likely: !sighting || sighting.writers.length > 0 || wroteMuch };
      }),
    );
    const chosen = seen.filter(({ silent, likely }) => (last ? likely : silent && count > 1));
    const stopped = last && stops === 'anybody' && chosen.length === 0 ? seen : chosen;
    await Promise.all(stopped.map(({ suspect }) => this.#stop(suspect, cause, why)));
    return stopped.length > 0;
  }

  #wroteMuch(id: string, sighting: Sighting, grown: number): boolean {
    const since = sighting.written - (this.#written.get(id) ?? sighting.written);
    this.#written.set(id, sighting.written);
    return since > 0 && since >= grown / 4;
  }

  async #stop({ computer, user }: Suspect, cause: string, why: string): Promise<void> {
    try {
      await stopContainer(computer, why);
      this.#tell.audit.record('security.disk_computer_stopped', { subject: user, details: { cause } });
    } catch (error) {
      this.#tell.log.error({ user: user?.username, cause: explain(error) }, 'a writer could not be stopped');
    }
  }
}

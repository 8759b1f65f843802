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
  /** Resolves if the disk cannot afford to wait any longer for a guest's answer. The strike is then urgent. */
  outOfTime?: Promise<undefined>;
}

interface Look {
  suspect: Suspect;
  writes: boolean;
  /** At how many strikes in a row its guest has given no answer. */
  silences: number;
}

/** One spell over a limit or in the reserve. Each time that the writing goes on, the answer is harder. */
export class Strikes {
  readonly #tell: { audit: Pick<Audit, 'record'>; log: Log };
  readonly #written = new Map<string, number>();
  readonly #silences = new Map<string, number>();
  #count = 0;

  constructor(tell: { audit: Pick<Audit, 'record'>; log: Log }) {
    this.#tell = tell;
  }

  /** True if it stopped containers. */
  async strike(suspects: Suspect[], strike: Strike): Promise<boolean> {
    const count = ++this.#count;
    let { urgent, stops } = strike;
    // Another strike would wait as long again for the same guest.
    const outOfTime = strike.outOfTime?.then((): undefined => {
      [urgent, stops] = [true, 'anybody'];
    });
    const looks = await Promise.all(
      suspects.map((each) => this.#look(each, { ...strike, outOfTime }, count > 1)),
    );
    const stopped = urgent || count >= LIMITS.diskStrikes ? culprits(looks, stops) : [];
    await Promise.all(stopped.map(({ suspect }) => this.#stop(suspect, strike.cause, strike.why)));
    return stopped.length > 0;
  }

  async #look(suspect: Suspect, strike: Strike, again: boolean): Promise<Look> {
    const { computer, places, user } = suspect;
    const { cause, why, grown, urgent, stops, outOfTime } = strike;
    const ending = endWriters(computer, { places, widely: again && !urgent, why }).then((sighting) => {
      if (sighting?.writers.length)
        this.#tell.audit.record('security.disk_writer_ended', { subject: user, details: { cause } });
      return sighting;
    });
    const sighting = await (outOfTime ? Promise.race([ending, outOfTime]) : ending);
    const silences = sighting ? 0 : (this.#silences.get(computer.id) ?? 0) + 1;
    this.#silences.set(computer.id, silences);
    if (!sighting) return { suspect, silences, writes: false };
    const wroteMuch = this.#wroteMuch(computer.id, sighting, grown) && stops !== 'seen';
    return { suspect, silences, writes: sighting.writers.length > 0 || wroteMuch };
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

/** On a busy machine any guest may be late, so silence counts only where nothing else explains the growth. */
function culprits(looks: Look[], stops: Strike['stops']): Look[] {
  const writing = looks.filter(({ writes }) => writes);
  const silent = looks.filter(({ silences }) => silences > 0);
  if (stops === 'anybody') {
    if (writing.length === 0) return silent.length > 0 ? silent : looks;
    // Or a writer that shows itself would cover for one that does not.
    return [...writing, ...silent.filter(({ silences }) => silences > 1)];
  }
  if (writing.length > 0) return writing;
  // With `seen` the growth was measured where only these can write, and everybody else was seen not to.
  const onePerson = new Set(silent.map(({ suspect }) => suspect.user?.id)).size === 1;
  return stops === 'seen' && onePerson ? silent.filter(({ silences }) => silences >= LIMITS.diskStrikes) : [];
}

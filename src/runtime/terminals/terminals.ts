import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Computer } from '../computer.ts';
import { type Shell, Terminal } from './terminal.ts';

/** The open terminals, by computer. */
export class Terminals {
  readonly #open = new Map<string, Set<Terminal>>();
  readonly #abandonedSeconds: number;

  constructor(abandonedSeconds: number) {
    this.#abandonedSeconds = abandonedSeconds;
  }

  async open(computer: Computer, shell: Shell): Promise<Terminal> {
    const open = this.#open.get(computer.id) ?? new Set();
    this.#open.set(computer.id, open);
    if (open.size >= LIMITS.terminalsPerUser) this.close(computer.id, longestAlone(open).id);
    const terminal = new Terminal(computer, shell, this.#abandonedSeconds);
    open.add(terminal);
    void terminal.ended.then(() => open.delete(terminal));
    try {
      await terminal.started;
      return terminal;
    } catch (error) {
      // At once, or a second try would close another terminal to make room.
      open.delete(terminal);
      throw error;
    }
  }

  list(computerId: string): Terminal[] {
    return [...(this.#open.get(computerId) ?? [])];
  }

  get(computerId: string, id: string): Terminal {
    const terminal = this.list(computerId).find((each) => each.id === id);
    if (terminal) return terminal;
    throw new BerthError('not_found', 'There is no such terminal. It may have ended; open a new one.');
  }

  close(computerId: string, id: string, why?: BerthError): void {
    const terminal = this.get(computerId, id);
    this.#open.get(computerId)?.delete(terminal);
    terminal.close(why);
  }
}

/** Tabs are closed without a word, and that must never keep the next terminal from opening. */
function longestAlone(open: Set<Terminal>): Terminal {
  const [oldest] = [...open]
    .filter(({ aloneSince }) => aloneSince !== undefined)
    .sort((a, b) => Number(a.aloneSince) - Number(b.aloneSince));
  if (oldest) return oldest;
  throw new BerthError('rate_limited', `${open.size} terminals are in use. Close one.`);
}

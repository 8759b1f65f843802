import type { Terminal } from '@xterm/xterm';
import { type AttachedTerminal, isApiError } from '../../../client/index.ts';
import { berth } from '../../api.ts';
import { createStore } from '../../store.ts';
import { withControl } from './sequences.ts';

export type Phase = { is: 'open' } | { is: 'lost' } | { is: 'exited' } | { is: 'refused'; error: Error };

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 8000;

/** Joins an xterm to a shell, and again whenever the socket is lost. */
export class Connection {
  readonly xterm: Terminal;
  /** The Ctrl key on screen, which holds for the next key. */
  readonly control = createStore(false);
  readonly #id: string;
  readonly #onPhase: (phase: Phase) => void;
  #shell: AttachedTerminal | undefined;
  #retryMs = FIRST_RETRY_MS;
  #timer: number | undefined;

  constructor(id: string, xterm: Terminal, onPhase: (phase: Phase) => void) {
    this.#id = id;
    this.xterm = xterm;
    this.#onPhase = onPhase;
    xterm.onData((keys) => this.#type(keys));
    xterm.onBinary((bytes) => this.#shell?.write(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));
    xterm.onResize((size) => this.#shell?.resize(size));
    this.attach();
  }

  attach(): void {
    this.close();
    let first = true;
    const shell = berth.terminals.attach(this.#id, {
      onData: (data) => {
        if (this.#shell !== shell) return undefined;
        if (first) this.#begin();
        first = false;
        return new Promise<void>((resolve) => this.xterm.write(data, resolve));
      },
    });
    this.#shell = shell;
    shell.resize(this.xterm);
    shell.closed.then(
      () => this.#shell === shell && this.#end({ is: 'exited' }),
      (error: Error) => this.#shell === shell && this.#fail(error),
    );
  }

  /** The shell runs on. */
  close(): void {
    clearTimeout(this.#timer);
    this.#shell?.detach();
    this.#shell = undefined;
  }

  #type(keys: string): void {
    this.#shell?.write(this.control.get() ? withControl(keys) : keys);
    this.control.set(false);
  }

  /** The scrollback comes first, and replaces what is shown. */
  #begin(): void {
    this.#retryMs = FIRST_RETRY_MS;
    this.#onPhase({ is: 'open' });
    this.xterm.reset();
  }

  #fail(error: Error): void {
    const lost = isApiError(error, 'unreachable');
    this.#end(lost ? { is: 'lost' } : { is: 'refused', error });
    if (!lost) return;
    this.#timer = window.setTimeout(() => this.attach(), this.#retryMs);
    this.#retryMs = Math.min(LONGEST_RETRY_MS, 2 * this.#retryMs);
  }

  #end(phase: Phase): void {
    this.#shell = undefined;
    this.#onPhase(phase);
  }
}

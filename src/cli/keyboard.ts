import { createInterface, type Interface } from 'node:readline/promises';
import type { Readable, Writable } from 'node:stream';

/** With this on, a terminal marks the start and the end of a paste. */
const MARK_PASTES = { on: '\x1b[?2004h', off: '\x1b[?2004l' };

/** What a person types in a chat. A paste is one message, and one that comes early waits for its turn. */
export class Keyboard {
  readonly #terminal: Interface;
  readonly #left = new AbortController();
  readonly #messages: string[] = [];
  #lines: string[] = [];
  /** What was half typed when a question came. */
  #held = '';
  #pasting = false;
  #wake = (): void => {};
  /** Takes Ctrl-C. Without it, that clears the line, or leaves if there is none. */
  onInterrupt: (() => void) | undefined;

  constructor(input: Readable, output: Writable & { isTTY?: boolean }) {
    this.#terminal = createInterface({ input, output, prompt: '' });
    if (output.isTTY) output.write(MARK_PASTES.on);
    input.on('keypress', (_: unknown, { name }: { name?: string }) => {
      if (name === 'paste-start' || name === 'paste-end') this.#pasting = name === 'paste-start';
    });
    this.#terminal.on('line', (line) => {
      this.#lines.push(line);
      // Where pastes are not marked, their lines still come in one piece.
      if (!this.#pasting) setImmediate(() => this.#endMessage());
    });
    this.#terminal.on('SIGINT', () => {
      if (this.onInterrupt) return this.onInterrupt();
      const typed = this.#lines.splice(0).join('') + this.#takeLine();
      if (!typed) this.close();
    });
    this.#terminal.once('close', () => {
      if (output.isTTY) output.write(MARK_PASTES.off);
      this.#left.abort();
      this.#wake();
    });
  }

  /** Aborts at Ctrl-D. */
  get left(): AbortSignal {
    return this.#left.signal;
  }

  /** Undefined once the person has left. */
  async message(prompt: string): Promise<string | undefined> {
    if (this.#messages.length === 0 && !this.left.aborted) {
      this.#terminal.setPrompt(prompt);
      this.#terminal.prompt(true);
      if (this.#held) this.#terminal.write(this.#held);
      this.#held = '';
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      this.#terminal.setPrompt('');
    }
    return this.left.aborted ? undefined : this.#messages.shift();
  }

  /** Nothing that was typed before the question counts as its answer. */
  answer(question: string, signal: AbortSignal): Promise<string> {
    this.#held += this.#takeLine();
    return this.#terminal.question(question, { signal });
  }

  close(): void {
    if (!this.left.aborted) this.#terminal.close();
  }

  #endMessage(): void {
    if (this.#lines.length === 0) return;
    this.#messages.push(this.#lines.splice(0).join('\n'));
    this.#wake();
  }

  #takeLine(): string {
    const { line } = this.#terminal;
    if (line) for (const name of ['e', 'u']) this.#terminal.write(null, { ctrl: true, name });
    return line;
  }
}

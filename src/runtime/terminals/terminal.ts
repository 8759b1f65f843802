import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { BerthError } from '../../core/errors.ts';
import { newId } from '../../core/ids.ts';
import { KIB, LIMITS } from '../../core/limits.ts';
import { timestamp } from '../../core/time.ts';
import type { Computer } from '../computer.ts';
import { Scrollback } from './scrollback.ts';

export interface Size {
  cols: number;
  rows: number;
}

export interface Shell extends Size {
  workdir: string;
  variables: Record<string, string>;
}

export interface TerminalStatus extends Size {
  id: string;
  created_at: string;
  /** The shell's, inside the container. */
  pid: number;
  attached: boolean;
}

export interface Viewer {
  /** The shell is held up until this resolves. */
  show(data: Buffer): Promise<void> | undefined;
  /** With the shell's exit code, or with why this viewer can no longer see it. */
  dismiss(outcome: number | Error): void;
}

const Input = { keys: 0, resize: 1, repaint: 2 } as const;
// Small enough that the channel never splits a piece from its first byte.
const KEYS_BYTES = 16 * KIB;
const PID_BYTES = 4;
const exitSchema = z.object({ exit_code: z.int().min(0).max(255) });

/** One shell, which outlives its viewers for a while. runtime-image/guest/terminal.py is the other side. */
export class Terminal {
  readonly id = newId();
  /** Resolves once the shell runs. */
  readonly started: Promise<void>;
  /** Never rejects. */
  readonly ended: Promise<void>;
  /** When it lost its last viewer. Undefined while it has one. */
  aloneSince: number | undefined = performance.now();
  readonly #createdAt = timestamp();
  readonly #input = new PassThrough({ objectMode: true });
  readonly #scrollback = new Scrollback(LIMITS.scrollbackBytes);
  readonly #hangUp = new AbortController();
  readonly #reaper: NodeJS.Timeout;
  #size: Size;
  #pid: number | undefined;
  #viewer: Viewer | undefined;
  #drained: Promise<void> | undefined;
  #outcome: number | Error | undefined;

  constructor(computer: Computer, shell: Shell, abandonedSeconds: number) {
    this.#size = { cols: shell.cols, rows: shell.rows };
    this.#reaper = setTimeout(() => {
      if (this.#pid !== undefined && !this.#viewer) this.close();
    }, abandonedSeconds * 1000).unref();
    let running!: Promise<unknown>;
    this.started = new Promise((resolve, reject) => {
      const onOutput = async (_: unknown, data: Buffer): Promise<void> => {
        if (this.#pid !== undefined) return this.#show(data);
        this.#pid = data.readUInt32BE(0);
        this.#reaper.refresh();
        resolve();
        return this.#show(data.subarray(PID_BYTES));
      };
      const options = { input: this.#input, signal: this.#hangUp.signal, onOutput };
      running = computer.call({ op: 'terminal', ...shell }, options);
      running.then(() => reject(new Error('The guest started no shell.')), reject);
    });
    this.ended = running
      .then((result) => this.#end(exitSchema.parse(result).exit_code))
      .catch((cause: unknown) => this.#end(interrupted(cause)));
  }

  get status(): TerminalStatus {
    const attached = Boolean(this.#viewer);
    return { id: this.id, created_at: this.#createdAt, pid: this.#pid ?? 0, ...this.#size, attached };
  }

  /** The newcomer takes over, so that a connection that died unnoticed locks nobody out. */
  attach(viewer: Viewer): void {
    this.#viewer?.dismiss(new BerthError('conflict', 'This terminal was attached somewhere else.'));
    this.#viewer = viewer;
    this.aloneSince = undefined;
    const replay = this.#scrollback.replay();
    if (replay.length > 0) void viewer.show(replay);
    if (this.#outcome !== undefined) viewer.dismiss(this.#outcome);
    else if (!this.#input.writableNeedDrain) this.#send(Buffer.of(Input.repaint));
  }

  detach(viewer: Viewer): void {
    if (this.#viewer !== viewer) return;
    this.#viewer = undefined;
    this.aloneSince = performance.now();
    if (this.#outcome === undefined) this.#reaper.refresh();
  }

  type(keys: Buffer): void {
    for (let at = 0; at < keys.length; at += KEYS_BYTES)
      this.#send(Buffer.concat([Buffer.of(Input.keys), keys.subarray(at, at + KEYS_BYTES)]));
  }

  resize({ cols, rows }: Size): void {
    this.#size = { cols, rows };
    this.#send(Buffer.of(Input.resize, rows >> 8, rows, cols >> 8, cols));
  }

  /** If input has piled up, a promise for when the shell has taken it. */
  backlog(): Promise<void> | undefined {
    if (!this.#input.writableNeedDrain) return undefined;
    this.#drained ??= new Promise<void>((resolve) => this.#input.once('drain', resolve)).then(() => {
      this.#drained = undefined;
    });
    return this.#drained;
  }

  close(why = new BerthError('not_found', 'This terminal was closed.')): void {
    this.#end(why);
    this.#hangUp.abort();
  }

  #send(piece: Buffer): void {
    if (this.#outcome === undefined) this.#input.write(piece);
  }

  async #show(data: Buffer): Promise<void> {
    if (data.length === 0) return;
    this.#scrollback.add(data);
    if (this.#viewer) return this.#viewer.show(data);
    // With no viewer to set the pace, a flood would have the daemon read as fast as it can.
    await sleep((1000 * data.length) / LIMITS.unwatchedBytesPerSecond);
  }

  #end(outcome: number | Error): void {
    if (this.#outcome !== undefined) return;
    this.#outcome = outcome;
    clearTimeout(this.#reaper);
    this.#input.end();
    this.#viewer?.dismiss(outcome);
  }
}

function interrupted(cause: unknown): BerthError {
  return new BerthError(
    'interrupted',
    'The terminal ended with its computer or with Berth. Open a new one.',
    {
      cause,
    },
  );
}

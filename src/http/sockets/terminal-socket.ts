import type { WebSocket } from 'ws';
import { z } from 'zod';
import { KIB } from '../../core/limits.ts';
import type { Terminal, Viewer } from '../../runtime/terminals/terminal.ts';
import { closeSocket } from './accept.ts';
import { parseFrame } from './first-frame.ts';

export const sideSchema = z.int().min(1).max(2000);

const controlSchema = z.union([
  z.object({ type: z.literal('resize'), cols: sideSchema, rows: sideSchema }),
  z.object({ type: z.enum(['pause', 'resume']) }),
]);
const UNSENT_BYTES = 64 * KIB;

/** Binary frames are the terminal's bytes, and text frames control it. Resolves when the shell has exited. */
export async function serveTerminal(
  socket: WebSocket,
  terminal: Terminal,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  let attached = true;
  // A browser reads a socket as fast as it can whatever it has drawn, so it has to ask for a pause.
  let paused = false;
  let release: (() => void) | undefined;
  const flow = (): void => {
    // While input is held up, a `resume` could not be heard, and each side would wait for the other.
    const wanted = !paused || socket.isPaused;
    if (!attached || (wanted && socket.bufferedAmount < UNSENT_BYTES)) release?.();
  };

  let finish!: Viewer['dismiss'];
  const finished = new Promise<number | Error>((resolve) => {
    finish = resolve;
  });
  const viewer: Viewer = {
    show(data) {
      socket.send(data, flow);
      return new Promise((resolve) => {
        release = resolve;
        flow();
      });
    },
    dismiss(outcome) {
      attached = false;
      terminal.detach(viewer);
      flow();
      finish(outcome);
    },
  };
  signal.addEventListener('abort', () => viewer.dismiss(signal.reason));

  socket.on('message', (data: Buffer, isBinary) => {
    if (!attached) return;
    const control = isBinary ? undefined : controlSchema.safeParse(parseFrame(String(data))).data;
    if (isBinary) terminal.type(data);
    else if (control?.type === 'resize') terminal.resize(control);
    else if (control) paused = control.type === 'pause';
    const backlog = terminal.backlog();
    if (backlog && !socket.isPaused) {
      socket.pause();
      void backlog.then(() => socket.resume());
    }
    flow();
  });
  terminal.attach(viewer);
  socket.resume();

  const outcome = await finished;
  if (typeof outcome !== 'number') throw outcome;
  socket.send(JSON.stringify({ type: 'exit', exit_code: outcome }));
  closeSocket(socket, 1000);
}

import { parentPort, workerData } from 'node:worker_threads';
import { BerthError } from '../../core/errors.ts';
import { replace } from './replace.ts';
import type { Answer, Job } from './replace-aside.ts';

parentPort?.postMessage(answer(workerData));

function answer({ bytes, format, edit }: Job): Answer {
  try {
    return { replaced: replace(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), format, edit) };
  } catch (error) {
    if (!(error instanceof BerthError)) throw error;
    // An error loses its own fields on the way between threads.
    return { refusal: { code: error.code, message: error.message, details: error.details } };
  }
}

import { parentPort, workerData } from 'node:worker_threads';
import { BerthError } from '../../core/errors.ts';
import { replaceInTurn } from './replace.ts';
import type { Answer, Job } from './replace-aside.ts';

parentPort?.postMessage(answer(workerData));

function answer({ bytes, format, edits }: Job): Answer {
  try {
    return { replaced: replaceInTurn(bytes, format, edits) };
  } catch (error) {
    if (!(error instanceof BerthError)) throw error;
    // An error loses its own fields on the way between threads.
    return { refusal: { code: error.code, message: error.message, details: error.details } };
  }
}

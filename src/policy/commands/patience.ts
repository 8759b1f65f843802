import { createContext, Script } from 'node:vm';
import { LIMITS } from '../../core/limits.ts';

const CALL = new Script('work()');
let context: { work?: () => void } | undefined;

/**
 * Runs synchronous work, and gives false if it had to be broken off. The shell parser takes quadratic time over
 * some broken texts, such as a heredoc of nothing but `${`, and the whole daemon would wait for it.
 */
export function finishesInTime(work: () => void): boolean {
  context ??= createContext();
  context.work = work;
  try {
    CALL.runInContext(context, { timeout: LIMITS.commandCheckSeconds * 1000 });
    return true;
  } catch (error) {
    if (Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false;
    throw error;
  } finally {
    context.work = undefined;
  }
}

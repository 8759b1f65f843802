import { createContext, Script } from 'node:vm';
import { LIMITS } from '../../core/limits.ts';

const CALL = new Script('work()');
/** How much longer than its processor time a check may last on a busy machine. */
const MOST_STRETCH = 3;
let context: { work?: () => unknown } | undefined;

/**
 * Runs synchronous work, and gives undefined if it had to be broken off. The shell parser takes quadratic time over
 * some broken texts, and the whole daemon would wait for it. The work may be run twice.
 */
export function inTime<T>(work: () => T): T | undefined {
  const allowed = LIMITS.commandCheckSeconds;
  const start = processorSeconds();
  const result = within(allowed, work);
  if (result !== undefined) return result;
  // On a busy machine the time went to other programs, which is no fault of the text.
  const stretch = Math.min(MOST_STRETCH, allowed / (processorSeconds() - start));
  return stretch < 1.25 ? undefined : within(allowed * stretch, work);
}

export function processorSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function within<T>(seconds: number, work: () => T): T | undefined {
  context ??= createContext();
  context.work = work;
  try {
    return CALL.runInContext(context, { timeout: Math.ceil(seconds * 1000) });
  } catch (error) {
    if (Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}

import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

const GLOBAL_FOLDERS = ['file:///usr/local/lib/', 'file:///opt/image/lib/'];

// Node loads this file again, on the thread that runs the hook.
if (isMainThread) register(import.meta.url);

/** A package that is not found in the usual way is looked for among the global ones. */
export async function resolve(specifier, context, next) {
  let failure;
  for (const parentURL of [context.parentURL, ...(/^[./]/.test(specifier) ? [] : GLOBAL_FOLDERS)]) {
    try {
      return await next(specifier, { ...context, parentURL });
    } catch (error) {
      if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
      failure ??= error;
    }
  }
  throw failure;
}

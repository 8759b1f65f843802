import type { Backend } from './backend.ts';
import { Fault, isFault } from './faults.ts';

/** A daemon that is not root cannot touch what `sudo` made, so on a refusal the container's root does the work. */
export function withFallback(host: Backend, container: Backend): Backend {
  async function attempt<T>(work: (backend: Backend) => Promise<T>): Promise<T> {
    try {
      return await work(host);
    } catch (error) {
      if (!isFault(error, 'EACCES', 'EPERM')) throw error;
      return work(container);
    }
  }
  return {
    probe: (path) => attempt((backend) => backend.probe(path)),
    open: (path) => attempt((backend) => backend.open(path)),
    list: (path) => attempt((backend) => backend.list(path)),
    stat: (folder, names) => attempt((backend) => backend.stat(folder, names)),
    write(path, bytes, options) {
      let started = false;
      const once = async function* (): AsyncGenerator<Uint8Array> {
        started = true;
        yield* bytes;
      };
      // A stream cannot be read twice, and what is left of one must never pass for the whole file.
      return attempt((backend) =>
        started ? Promise.reject(new Fault('EACCES')) : backend.write(path, once(), options),
      );
    },
    append: (path, bytes) => attempt((backend) => backend.append(path, bytes)),
    makeFolder: (path, mode) => attempt((backend) => backend.makeFolder(path, mode)),
    makeLink: (path, target) => attempt((backend) => backend.makeLink(path, target)),
    rename: (from, to) => attempt((backend) => backend.rename(from, to)),
    erase: (path) => attempt((backend) => backend.erase(path)),
  };
}

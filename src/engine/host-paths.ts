import { posix } from 'node:path';
import { isWithin } from '../namespace/paths.ts';
import type { Mount } from './engine.ts';

/** The daemon's paths as the engine's host names them, which differ when the daemon is in a container. */
export class HostPaths {
  /** For a daemon on the engine's host. */
  static readonly SAME = new HostPaths([{ source: '/', target: '/', writable: true }], '/');

  readonly #mounts: Mount[];
  readonly #dataFolder: string;

  /** `mounts` are the daemon's own. One in memory has no source. Of two on one target, the first counts. */
  constructor(mounts: Mount[], dataFolder: string) {
    this.#mounts = mounts
      .map(({ source, target, writable }) => ({
        source: source && posix.resolve(source),
        target: posix.resolve(target),
        writable,
      }))
      .sort((a, b) => b.target.length - a.target.length);
    this.#dataFolder = dataFolder;
  }

  /** Undefined for a path that exists only in the daemon's container. */
  toHost(path: string): string | undefined {
    const mount = this.#holding(path);
    return mount?.source ? moved(path, mount.target, mount.source) : undefined;
  }

  /** A folder that is mounted twice has two names. Drift needs one: the data folder's, or the nearest mount's. */
  toOwn(hostPath: string): string | undefined {
    const names = this.#mounts
      .filter(({ source }) => source && isWithin(hostPath, source))
      .sort((a, b) => b.source.length - a.source.length)
      .map(({ source, target }) => moved(hostPath, source, target))
      .filter((name) => this.toHost(name) === hostPath);
    return names.find((name) => isWithin(name, this.#dataFolder)) ?? names[0];
  }

  /** Why a path cannot be given to another container, if it cannot. */
  obstacle(path: string, writable: boolean): string | undefined {
    const onHost = this.toHost(path);
    if (!onHost) return "it is on no bind mount or volume of Berth's own container";
    const name = this.toOwn(onHost);
    if (name !== path) return `Berth's own container also has it as ${name}`;
    return writable && !this.#holding(path)?.writable ? "Berth's own container has it read-only" : undefined;
  }

  #holding(path: string): Mount | undefined {
    return this.#mounts.find(({ target }) => isWithin(path, target));
  }
}

function moved(path: string, from: string, to: string): string {
  return posix.join(to, posix.relative(from, path));
}

import type { Host } from './host.ts';

/** Work on a host folder with root's rights, for a daemon that lacks them. Each call is a helper container. */
export class AsRoot {
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
  }

  async erase(folder: string, name: string): Promise<void> {
    await this.#host.engine.runHelper({
      image: await this.#host.images.usable(),
      capabilities: ['DAC_OVERRIDE', 'FOWNER'],
      mounts: [{ source: folder, target: '/erase', writable: true }],
      command: ['rm', '-rf', '--one-file-system', `/erase/${name}`],
    });
  }

  /** What it takes of the disk, in bytes. */
  async measure(folder: string): Promise<number> {
    const output = await this.#host.engine.runHelper({
      image: await this.#host.images.usable(),
      capabilities: ['DAC_READ_SEARCH'],
      mounts: [{ source: folder, target: '/measure', writable: false }],
      // du fails if a file goes while it runs, and still prints its sum.
      command: ['sh', '-c', 'du -sxB1 /measure 2>/dev/null; true'],
    });
    if (!/^\d+\s/.test(output)) throw new Error('du gave no size.');
    return Number.parseInt(output, 10);
  }
}

import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa, type ResultPromise } from 'execa';
import { asRoot } from './docker.ts';

/** A real dockerd that a test may stop and start, with its own folders and network namespace. */
export class SecondEngine {
  readonly folder = mkdtempSync(join(tmpdir(), 'berth-engine-'));
  readonly host = `unix://${this.folder}/docker.sock`;
  /** Also that of its network namespace. */
  readonly name = basename(this.folder);
  readonly #flags: Record<string, string>;
  #process: ResultPromise | undefined;

  constructor(flags: Record<string, string> = {}) {
    this.#flags = flags;
  }

  docker(...args: string[]) {
    return execa('docker', ['--host', this.host, ...args]);
  }

  async start() {
    await execa(
      ...asRoot(['sh', '-c', `echo '{}' > ${this.folder}/daemon.json; ip netns add ${this.name} || true`]),
    );
    const flags = {
      'config-file': `${this.folder}/daemon.json`,
      'data-root': `${this.folder}/data`,
      'exec-root': `${this.folder}/exec`,
      pidfile: `${this.folder}/pid`,
      host: this.host,
      'containerd-namespace': this.name,
      ...this.#flags,
    };
    const dockerd = ['dockerd', ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)];
    this.#process = execa(...asRoot(['nsenter', `--net=/run/netns/${this.name}`, ...dockerd]), {
      reject: false,
      all: true,
      env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` },
    });
    while (!(await this.docker('ps').catch(() => undefined))) {
      const exited = await Promise.race([this.#process, sleep(200)]);
      if (exited) throw new Error(`The second engine exited:\n${exited.all}`);
    }
  }

  async load(image: string) {
    await execa('docker', ['save', image], { buffer: false }).pipe('docker', ['--host', this.host, 'load']);
  }

  /** Until its next start. */
  async limitDescriptors(most: number) {
    await execa(
      ...asRoot(['prlimit', `--nofile=${most}:`, `--pid=${readFileSync(`${this.folder}/pid`, 'utf8')}`]),
    );
  }

  async stop(signal: 'TERM' | 'KILL' = 'TERM') {
    if (this.#process?.exitCode !== null || this.#process.signalCode) return;
    await execa(...asRoot(['kill', `-${signal}`, readFileSync(`${this.folder}/pid`, 'utf8')]));
    await this.#process;
    // Its containerd ends with it, but the next dockerd would take one that is not yet reaped for a live one.
    await execa(...asRoot(['rm', '-f', `${this.folder}/exec/containerd/containerd.pid`]));
  }

  async destroy() {
    await this.stop();
    // An engine that was killed in the middle of a start has lost track of that container.
    for (const shim of await processIds('-f', `containerd-shim.* -namespace ${this.name} `)) {
      await execa(...asRoot(['kill', '-KILL', ...(await processIds('-P', shim)), shim]), { reject: false });
    }
    const mounts = readFileSync('/proc/self/mounts', 'utf8')
      .split('\n')
      .map((line) => line.split(' ')[1] ?? '');
    for (const mount of mounts.filter((path) => path.startsWith(this.folder)).reverse()) {
      await execa(...asRoot(['umount', '--lazy', mount]), { reject: false });
    }
    await execa(...asRoot(['sh', '-c', `ip netns delete ${this.name}; rm -rf ${this.folder}`]));
  }
}

async function processIds(...query: string[]): Promise<string[]> {
  return (await execa('pgrep', query, { reject: false })).stdout.split('\n').filter(Boolean);
}

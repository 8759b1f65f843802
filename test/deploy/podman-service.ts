import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { asRoot } from '../support/docker.ts';

/** A real, rootful Podman behind its Docker socket, with its own storage and network namespace. */
export class PodmanService {
  readonly folder = mkdtempSync(join(tmpdir(), 'berth-podman-'));
  readonly host = `unix://${this.folder}/podman.sock`;
  /** Also that of its network namespace. */
  readonly name = basename(this.folder);
  #process;

  docker(...args: string[]) {
    return execa('docker', ['--host', this.host, ...args]);
  }

  async start() {
    writeFileSync(`${this.folder}/containers.conf`, this.#settings());
    await execa(...asRoot(['sh', '-ec', `ip netns add ${this.name}; ip -n ${this.name} link set lo up`]));
    const service = `echo $$ > ${this.folder}/pid; exec "$@" system service --time=0 ${this.host}`;
    this.#process = execa(...asRoot(['sh', '-c', service, 'sh', ...this.#podman()]), {
      reject: false,
      all: true,
    });
    const share = ['chown', String(process.getuid()), `${this.folder}/podman.sock`];
    while (!(await execa(...asRoot(share)).catch(() => undefined))) {
      const exited = await Promise.race([this.#process, sleep(100)]);
      if (exited) throw new Error(`Podman exited:\n${exited.all}`);
    }
  }

  async load(image: string) {
    const archive = `${this.folder}/image.tar`;
    await execa('docker', ['save', `--output=${archive}`, image]);
    await execa(...asRoot([...this.#podman(), 'load', '--quiet', `--input=${archive}`]));
  }

  async destroy() {
    await execa(...asRoot([...this.#podman(), 'rm', '--all', '--force', '--time=0']), { reject: false });
    if (this.#process?.exitCode === null) {
      await execa(...asRoot(['kill', readFileSync(`${this.folder}/pid`, 'utf8').trim()]));
      await this.#process;
    }
    // Each exec's monitor runs Podman once more as it leaves, which would make the folder again.
    while (!(await execa('pgrep', ['-f', this.folder], { reject: false })).failed) await sleep(100);
    const tidy = `umount --lazy ${this.folder}/root/overlay; ip netns delete ${this.name}; rm -rf ${this.folder}`;
    await execa(...asRoot(['sh', '-c', tidy]));
  }

  #podman(): string[] {
    return [
      'env',
      `PATH=${process.env.PATH}:/usr/sbin:/sbin`,
      `CONTAINERS_CONF=${this.folder}/containers.conf`,
      'nsenter',
      `--net=/run/netns/${this.name}`,
      'podman',
      ...['root', 'runroot', 'tmpdir'].map((name) => `--${name}=${this.folder}/${name}`),
    ];
  }

  /** Debian's capabilities, and what a machine needs that has no systemd, mixed cgroups or low hard limits. */
  #settings(): string {
    const capabilities =
      'CHOWN DAC_OVERRIDE FOWNER FSETID KILL NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT';
    return `
      [containers]
      default_capabilities = ${JSON.stringify(capabilities.split(' '))}
      default_ulimits = ["nofile=4096:4096", "nproc=8192:8192"]
      [engine]
      runtime = "runc"
      cgroup_manager = "cgroupfs"
      events_logger = "file"
      exit_command_delay = 1
      [network]
      network_backend = "netavark"
      network_config_dir = "${this.folder}/networks"`;
  }
}

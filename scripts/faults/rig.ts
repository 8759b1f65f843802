import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { DataFolder } from '../../src/core/data-folder.ts';
import { MIB } from '../../src/core/limits.ts';
import { Berth } from '../../test/support/berth.ts';
import { asRoot } from '../../test/support/docker.ts';
import { SecondEngine } from '../../test/support/second-engine.ts';

const DISK_MIB = 256;

/** A daemon with an engine and a disk of its own, so that no fault reaches anything else on the machine. */
export class Rig {
  readonly engine = new SecondEngine();
  readonly berth: Berth;
  readonly data: DataFolder;
  readonly #disk = mkdtempSync(join(tmpdir(), 'berth-disk-'));
  #earlierLog = '';
  #engineKilled = false;

  constructor(maxAwake: number) {
    this.data = new DataFolder(join(this.#disk, 'data'));
    const env = {
      DOCKER_HOST: this.engine.host,
      BERTH_MAX_AWAKE: String(maxAwake),
      BERTH_IDLE_SECONDS: '20',
    };
    this.berth = new Berth({ dataDir: this.data.root, env });
  }

  /** Across restarts. */
  get log(): string {
    return this.#earlierLog + this.berth.output;
  }

  async start(): Promise<void> {
    const options = `size=${DISK_MIB}m,uid=${process.getuid?.()}`;
    await execa(...asRoot(['mount', '-t', 'tmpfs', '-o', options, 'tmpfs', this.#disk]));
    mkdirSync(this.data.root);
    await this.engine.start();
    await this.#copyImage();
    await this.startDaemon();
  }

  async startDaemon(): Promise<void> {
    this.#earlierLog = this.log;
    await this.berth.start();
  }

  async killEngine(): Promise<void> {
    await this.engine.stop('KILL');
    this.#engineKilled = true;
  }

  async startEngine(): Promise<void> {
    await this.engine.start();
    this.#engineKilled = false;
  }

  /** To the last byte, as another program on the box might. */
  fillDisk(): void {
    const zeros = Buffer.alloc(16 * MIB);
    try {
      for (let mib = 0; mib <= DISK_MIB; mib += 16) appendFileSync(join(this.#disk, 'filler'), zeros);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOSPC') return;
      throw error;
    }
    throw new Error('The disk did not fill.');
  }

  freeDisk(): void {
    rmSync(join(this.#disk, 'filler'));
  }

  async destroy(): Promise<void> {
    await this.berth.stop('SIGKILL');
    // A killed engine leaves its containers running, and only its next start ends them.
    if (this.#engineKilled) await this.startEngine().catch(() => undefined);
    await this.engine.destroy();
    await execa(...asRoot(['umount', '--lazy', this.#disk]), { reject: false });
    await execa(...asRoot(['rm', '-rf', this.#disk, this.berth.scratch]));
  }

  /** This engine has no network, so the usual one builds the image. */
  async #copyImage(): Promise<void> {
    const builder = new Berth();
    try {
      await builder.start();
      await this.engine.load((await builder.admin.image.status()).image);
    } finally {
      await builder.destroy();
    }
  }
}

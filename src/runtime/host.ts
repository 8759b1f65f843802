import PQueue from 'p-queue';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import type { Container, ContainerSpec, Engine } from '../engine/engine.ts';
import type { Images } from './image/images.ts';
import { containerName, installationLabel, networkName, type Plan, type Site } from './spec.ts';

export interface HostOptions {
  engine: Engine;
  images: Images;
  log: Log;
  site: Site;
  guestCommand: string[];
  liveAttach: boolean;
  /** Reads the present state of things. Undefined means that the computer must not exist. */
  plan(id: string): Plan | undefined;
}

/** This installation's share of the engine: its containers, and the network between them. */
export class Host {
  readonly engine: Engine;
  readonly images: Images;
  readonly log: Log;
  readonly site: Site;
  readonly guestCommand: string[];
  readonly liveAttach: boolean;
  readonly plan: HostOptions['plan'];
  readonly reconciles = new PQueue({ concurrency: LIMITS.concurrentReconciles });
  readonly #networkChanges = new PQueue({ concurrency: 1 });
  #hasNetwork = false;
  #creating = 0;

  constructor(options: HostOptions) {
    this.engine = options.engine;
    this.images = options.images;
    this.log = options.log;
    this.site = options.site;
    this.guestCommand = options.guestCommand;
    this.liveAttach = options.liveAttach;
    this.plan = options.plan;
  }

  async observe(id: string): Promise<Container | undefined> {
    const name = containerName(this.site, id);
    const container = await this.engine.inspect(name);
    const { key, value } = installationLabel(this.site);
    if (container && container.labels[key] !== value) {
      throw new BerthError(
        'conflict',
        `A container that is not Berth's has the name ${name}. Ask the admin to rename or remove it.`,
      );
    }
    return container;
  }

  observeAll(): Promise<Container[]> {
    return this.engine.list(installationLabel(this.site));
  }

  async create(spec: ContainerSpec): Promise<string> {
    this.#creating++;
    try {
      await this.#networkChanges.add(async () => {
        if (this.#hasNetwork) return;
        await this.engine.ensureNetwork(networkName(this.site), installationLabel(this.site));
        this.#hasNetwork = true;
      });
      return await this.engine.run(spec);
    } finally {
      this.#creating--;
    }
  }

  /** After a failure, since someone may have pruned the image or the network. */
  doubt(): void {
    this.#hasNetwork = false;
    this.images.doubt();
  }

  /** An engine has room for about 30 networks, so ours goes with the last container. */
  removeUnusedNetwork(): Promise<void> {
    return this.#networkChanges.add(async () => {
      if (this.#creating > 0 || (await this.engine.count(installationLabel(this.site))) > 0) return;
      this.#hasNetwork = false;
      await this.engine.removeNetworks(installationLabel(this.site));
    });
  }
}

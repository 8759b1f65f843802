import PQueue from 'p-queue';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import type { Container, Engine } from '../engine/engine.ts';
import type { Images } from './image/images.ts';
import { Networks } from './network/networks.ts';
import { containerName, installationLabel, type Plan, type Site } from './spec.ts';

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

/** This installation's share of the engine: its containers, and their networks. */
export class Host {
  readonly engine: Engine;
  readonly images: Images;
  readonly log: Log;
  readonly site: Site;
  readonly guestCommand: string[];
  readonly liveAttach: boolean;
  readonly plan: HostOptions['plan'];
  readonly reconciles = new PQueue({ concurrency: LIMITS.concurrentReconciles });
  readonly networks: Networks;

  constructor(options: HostOptions) {
    this.engine = options.engine;
    this.images = options.images;
    this.log = options.log;
    this.site = options.site;
    this.guestCommand = options.guestCommand;
    this.liveAttach = options.liveAttach;
    this.plan = options.plan;
    this.networks = new Networks(options);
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

  /** After a failure, since someone may have pruned the image or a network. */
  doubt(): void {
    this.networks.doubt();
    this.images.doubt();
  }
}

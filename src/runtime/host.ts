import PQueue from 'p-queue';
import { BerthError, explain } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import type { Container, Engine, Outline } from '../engine/engine.ts';
import type { Images } from './image/images.ts';
import { Networks } from './network/networks.ts';
import { Awake, type SleepOptions } from './sleep/awake.ts';
import { COMPUTER_LABEL, containerName, installationLabel, type Plan, type Site } from './spec.ts';

export interface HostOptions {
  engine: Engine;
  images: Images;
  log: Log;
  site: Site;
  guestCommand: string[];
  liveAttach: boolean;
  sleep: SleepOptions;
  /** For letting go of what else is kept in memory for its user. */
  onSleep(id: string): void;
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
  readonly awake: Awake;
  readonly onSleep: HostOptions['onSleep'];

  constructor(options: HostOptions) {
    this.engine = options.engine;
    this.images = options.images;
    this.log = options.log;
    this.site = options.site;
    this.guestCommand = options.guestCommand;
    this.liveAttach = options.liveAttach;
    this.plan = options.plan;
    this.networks = new Networks(options);
    this.onSleep = options.onSleep;
    this.awake = new Awake({
      ...options.sleep,
      onError: (id, error) =>
        this.log.warn(
          { computer: this.plan(id)?.title ?? id, cause: explain(error) },
          'computer could not sleep',
        ),
      onCrowded: (awake) =>
        this.log.warn({ awake }, 'more computers are awake than max_awake allows, since none is idle'),
    });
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

  observeAll(only?: 'awake'): Promise<Container[]> {
    return this.engine.list(installationLabel(this.site), only);
  }

  /** By computer. A container that somebody has renamed is no computer's. */
  async outline(): Promise<Map<string, Outline>> {
    const all = await this.engine.outline(installationLabel(this.site), COMPUTER_LABEL);
    return new Map(
      all.flatMap((each) => {
        const id = each.labelled;
        return each.name === containerName(this.site, id) ? [[id, each]] : [];
      }),
    );
  }

  /** After a failure, since someone may have pruned the image or a network. */
  doubt(): void {
    this.networks.doubt();
    this.images.doubt();
  }
}

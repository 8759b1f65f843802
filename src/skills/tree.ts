import { lstatSync, readdirSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import PQueue from 'p-queue';
import { paced } from '../core/paced.ts';
import { isLitter } from './contents.ts';
import { inspectOnHost } from './host-skill.ts';
import { isManifest } from './manifest.ts';
import { Shelf } from './shelf.ts';
import type { Found } from './skill.ts';

/** By id. A change makes a new map, so whatever is worked out from one can be kept with it. */
export type Inventory = ReadonlyMap<string, Found>;

export interface TreeEvents {
  /** Only for a change that a listing would show. */
  onChange(): void;
  onError(error: unknown): void;
}

// A copy by hand comes as many events.
const SETTLE_MS = 200;

/** The skills in one folder of the host, read once and then kept current. */
export class Tree {
  readonly shelf: Shelf;
  readonly #events: TreeEvents;
  readonly #turns = new PQueue({ concurrency: 1 });
  readonly #touched = new Set<string>();
  #inventory: Inventory = new Map();
  #loading: Promise<void> | undefined;
  #watcher: FSWatcher | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(folder: string, events: TreeEvents) {
    this.shelf = new Shelf(folder);
    this.#events = events;
  }

  async inventory(): Promise<Inventory> {
    this.#loading ??= this.#load().catch((error: unknown) => {
      this.#loading = undefined;
      throw error;
    });
    await this.#loading;
    return this.#inventory;
  }

  /** Changes one skill's folder, one change at a time. */
  async change(id: string, work: (before: Inventory) => Promise<void>): Promise<void> {
    await this.inventory();
    await this.#turns.add(async () => {
      await work(this.#inventory);
      if (await this.#reread([id])) this.#events.onChange();
    });
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    this.#turns.clear();
    await this.#watcher?.close();
  }

  async #load(): Promise<void> {
    // The watcher comes first, so that nothing falls between it and the reading.
    if (!this.#watcher) await this.#watch();
    await this.#turns.add(() => this.#reread(readdirSync(this.shelf.folder)));
  }

  #watch(): Promise<void> {
    const { folder } = this.shelf;
    const watcher = watch(folder, {
      depth: 1,
      ignoreInitial: true,
      followSymlinks: false,
      ignorePermissionErrors: true,
      // Each watched file costs one of the kernel's few watches.
      ignored: (path, stats) => stats?.isFile() === true && !isManifest(basename(path)),
    });
    this.#watcher = watcher;
    watcher.on('error', this.#events.onError).on('all', (_, path) => {
      this.#touched.add(relative(folder, path).split(sep)[0] ?? '');
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#catchUp(), SETTLE_MS).unref();
    });
    return new Promise((resolve) => watcher.once('ready', resolve));
  }

  #catchUp(): void {
    const ids = [...this.#touched];
    this.#touched.clear();
    this.#turns
      .add(async () => (await this.#reread(ids)) && this.#events.onChange())
      .catch(this.#events.onError);
  }

  /** True if a listing would now differ. */
  async #reread(ids: string[]): Promise<boolean> {
    const next = new Map(this.#inventory);
    let differs = false;
    for await (const id of paced(ids.filter((id) => id !== '' && !id.startsWith('.') && !isLitter([id])))) {
      const found = await this.#read(id);
      differs ||= listed(found) !== listed(next.get(id));
      if (found) next.set(id, found);
      else next.delete(id);
    }
    this.#inventory = next;
    return differs;
  }

  async #read(id: string): Promise<Found | undefined> {
    const { folder } = this.shelf;
    const stats = lstatSync(join(folder, id), { throwIfNoEntry: false });
    return stats?.isDirectory() || stats?.isSymbolicLink() ? inspectOnHost(folder, id) : undefined;
  }
}

function listed(found: Found | undefined): string {
  return JSON.stringify(found && [found.name, found.description, found.file, found.problem]);
}

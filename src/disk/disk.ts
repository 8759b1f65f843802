import type { DataFolder } from '../core/data-folder.ts';
import { BerthError, explain } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Log } from '../core/log.ts';
import type { Settings } from '../core/settings.ts';
import type { Allowance } from '../core/sizes.ts';
import type { Room } from '../files/room.ts';
import type { TrashOptions } from '../files/trash.ts';
import type { Area } from '../namespace/view.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Audit } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import { Bins } from './bins.ts';
import { Exposure } from './exposure.ts';
import { Ledger, type Part } from './ledger.ts';
import { Meter } from './meter.ts';
import { type Holder, Payers } from './payers.ts';
import { type DiskEntry, entryOf } from './report.ts';
import { Rooms } from './rooms.ts';
import { Survey } from './survey.ts';
import { type BoxSpace, Volume } from './volume.ts';
import { Watch } from './watch.ts';
import { noRoomForProject } from './words.ts';

export interface DiskOptions {
  settings: Pick<Settings, 'user_disk_limit' | 'folder_disk_limit' | 'disk_reserve'>;
  data: DataFolder;
  db: Database;
  runtime: Runtime;
  trash: TrashOptions;
  /** Where the engine keeps containers' layers. */
  engineFolder: string | undefined;
  audit: Audit;
  log: Log;
}

/** In bytes. `used.user` leaves out projects, so the three add up. */
export interface DiskTotals extends BoxSpace {
  used: Record<Holder['kind'], number>;
}

const SAVE_EVERY_POLLS = 20;

/** Disk use and its limits. An area's id is that of its user, folder or project. */
export class Disk {
  readonly #log: Log;
  readonly #volume: Volume;
  readonly #ledger: Ledger;
  readonly #payers: Payers;
  readonly #bins: Bins;
  readonly #meter: Meter;
  readonly #rooms: Rooms;
  readonly #exposure: Exposure;
  readonly #watch: Watch;
  readonly #timer: NodeJS.Timeout;
  #polls = 0;

  constructor(options: DiskOptions) {
    const { settings, data, db, trash, engineFolder, log } = options;
    const volume = new Volume(data.root, engineFolder, settings.disk_reserve);
    const defaults = { user: settings.user_disk_limit, folder: settings.folder_disk_limit };
    const payers = new Payers(db, defaults, () => volume.space().total);
    const base = { ...options, volume, payers, ledger: new Ledger(db), bins: new Bins(db, data, trash) };
    const meter = new Meter({ ...base, survey: new Survey(base) });
    this.#log = log;
    this.#volume = volume;
    this.#payers = payers;
    this.#ledger = base.ledger;
    this.#bins = base.bins;
    this.#meter = meter;
    this.#rooms = new Rooms({ ...base, meter });
    this.#exposure = new Exposure({ ...base, meter });
    this.#watch = new Watch({ ...base, meter, rooms: this.#rooms, exposure: this.#exposure });
    this.#timer = setInterval(() => this.#guarded(() => this.#poll()), LIMITS.diskPollMs).unref();
  }

  /** Throws the refusal unless this many more bytes fit in an area. It may purge that area's trash to make them. */
  async requireRoom(areaId: string, bytes: number): Promise<void> {
    const claim = this.room(areaId, 'files').claim();
    await claim.reach(bytes).finally(() => claim.settle());
  }

  /** An heir is not asked, so a project must not bring them more than they have room for. */
  async requireRoomForProject(projectId: string, heir: { id: string; username: string }): Promise<void> {
    const limit = this.#payers.of(heir.id)?.limit;
    const areas = this.#payers.withProjects(heir.id);
    if (!limit || areas.includes(projectId) || this.#payers.holder(projectId)?.override !== null) return;
    areas.push(projectId);
    await this.#meter.refresh(areas, LIMITS.diskRefusalWaitSeconds * 1000, { mayRest: false });
    if (this.#ledger.used(areas) > limit) throw noRoomForProject(heir.username);
  }

  /** Has an area measured soon, after a change that Berth's file layer did not make. */
  changed(areaId: string): void {
    this.#meter.schedule(areaId, 0);
  }

  /** One `statfs` and one query. It measures nothing. */
  totals(): DiskTotals {
    return { ...this.box(), used: this.#ledger.totals() };
  }

  box(): BoxSpace {
    const { total, free, reserve, low } = this.#volume.space();
    return { total, free, reserve, low };
  }

  defaults(): Record<'user' | 'folder', number | null> {
    const { user, folder } = this.#payers.defaults;
    return { user: this.#payers.bytes(user), folder: this.#payers.bytes(folder) };
  }

  /** With no area, only the reserve applies. */
  room(areaId: string | undefined, part: Part): Room {
    return this.#rooms.of(areaId ?? 'box', part);
  }

  roomOf(area: Area): Room | undefined {
    if (area.kind === 'mount')
      return area.backstage && !area.linked ? this.room(area.id, 'files') : undefined;
    if (area.kind === 'index') return undefined;
    return this.room(area.id.replace(/^\w+:/, ''), area.kind === 'memory' ? 'database' : 'container');
  }

  /** Of these areas, or of all. What can have changed is measured first, as far as that is quick. */
  async entries(ids?: string[]): Promise<DiskEntry[]> {
    const holders = (): Holder[] => ids?.flatMap((id) => this.#payers.holder(id) ?? []) ?? this.#payers.all();
    this.#exposure.update(this.#volume.written);
    await this.#meter.look(holders().map(({ id }) => id));
    this.#guarded(() => this.#ledger.save());
    return holders().map((holder) => entryOf(holder, this.#ledger, this.#payers));
  }

  /** Null returns to the default. */
  async setLimit(id: string, allowance: Allowance | null): Promise<DiskEntry> {
    if (this.#payers.holder(id)?.linked) {
      const advice = 'Use the quotas of its own file system, or share it read-only.';
      throw new BerthError('invalid_input', `Berth does not limit a linked directory. ${advice}`);
    }
    this.#payers.setOverride(id, allowance);
    this.#exposure.doubt();
    this.#exposure.update(this.#volume.written);
    await this.#meter.refresh(this.#payers.withProjects(id), LIMITS.diskLookWaitSeconds * 1000);
    const holder = this.#payers.holder(id);
    if (!holder) throw new BerthError('not_found', 'It was deleted meanwhile.');
    return entryOf(holder, this.#ledger, this.#payers);
  }

  onAccessChange(userId: string): void {
    this.#exposure.doubt();
    if (this.#bins.deletedProjects(userId).length > 0) this.changed(userId);
  }

  /** Once the daemon is ready: measures, one at a time, what could have changed before it last stopped. */
  catchUp(): void {
    for (const id of this.#ledger.staleIds()) this.#meter.schedule(id, LIMITS.diskCatchUpSeconds * 1000);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#meter.close();
    this.#guarded(() => this.#ledger.save());
  }

  #poll(): void {
    this.#watch.poll();
    this.#meter.startWhatIsDue();
    if (++this.#polls % SAVE_EVERY_POLLS === 0) this.#ledger.save();
  }

  /** A full disk fails the saving again and again, and that is no news. */
  #guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#log.debug({ cause: explain(error) }, 'disk use could not be polled or saved');
    }
  }
}

import { posix } from 'node:path';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { childOf, normalise, quoted } from '../namespace/paths.ts';
import { route, type Target } from '../namespace/router.ts';
import { type Area, allows, type View } from '../namespace/view.ts';
import type { Backend, Bytes, OpenFile, Stat, WriteOptions } from './backend.ts';
import { at, faultAt } from './faults.ts';
import { type Access, type PathGuard, permitChange } from './guard.ts';
import { apartFromContent, type Locks } from './locks.ts';
import type { Room, RoomOf } from './room.ts';

/** A path's final target, and what is there now. */
export interface Located extends Target {
  backend: Backend;
  stat: Stat | undefined;
}

export type Existing = Located & { stat: Stat };

export interface FilesOptions {
  /** Read afresh each time, so that a long operation sees a revocation. */
  view(): View;
  backendFor(area: Area, view: View, signal: AbortSignal): Backend;
  roomOf?: RoomOf;
  locks: Locks;
  guard?: PathGuard;
}

export interface ChangeOptions {
  /** What to lock, if not the places themselves. */
  locked?: [Target, ...Target[]];
  /** For work in many steps: once begun it goes on if the caller leaves, since half of it is worse than all. */
  seeThrough?: boolean;
  /** Of the first place. Default: `write`, as for the others. */
  access?: Access;
  /** The first place may be a folder, and all that is in it goes too. */
  withContent?: boolean;
}

/** One user's namespace, for the length of one request. Every path is resolved and permitted here. */
export class Files {
  readonly #options: FilesOptions;
  readonly #used: Pick<Area, 'id' | 'writable'>[] = [];
  #ending: AbortController | undefined;
  #seesThrough = 0;
  #left: BerthError | undefined;

  constructor(options: FilesOptions) {
    this.#options = options;
  }

  /** Aborts when the caller leaves, or loses access to something that this request has used. */
  get signal(): AbortSignal {
    this.#ending ??= new AbortController();
    return this.#ending.signal;
  }

  view(): View {
    return this.#options.view();
  }

  end(reason: BerthError): void {
    this.#ending ??= new AbortController();
    this.#ending.abort(reason);
  }

  /** The caller no longer waits for the answer. */
  leave(reason: BerthError): void {
    this.#left = reason;
    if (this.#seesThrough === 0) this.end(reason);
  }

  endIfRevoked(): void {
    const view = this.view();
    if (this.#used.every((area) => allows(view, area))) return;
    this.end(new BerthError('forbidden', 'Your access was taken away while this was under way.'));
  }

  /** Follows links within the user's own namespace. With `follow: false`, a link at the end is the target. */
  async locate(path: string, { follow = true } = {}): Promise<Located> {
    const asked = normalise(path);
    let absolute = asked;
    for (let links = 0; links <= LIMITS.linksPerPath; links++) {
      const view = this.view();
      const target = route(view, absolute);
      if (links > 0 && target.area.kind === 'memory') {
        throw new BerthError(
          'invalid_input',
          `${quoted(asked)} is a link into memory. Use ${quoted(absolute)} itself.`,
        );
      }
      // Before anything is looked at, so that the refusal does not tell whether it exists.
      if (this.hides(target.path)) this.#options.guard?.note(target.path, 'read');
      const backend = this.reach(target.area, view);
      const found = await at(absolute, () => backend.probe(target.segments));
      const rest = target.segments.slice(found?.depth);
      if (found?.stat.target === undefined || (!follow && rest.length === 0)) {
        this.#options.guard?.note(target.path, 'read');
        return { ...target, backend, stat: found?.stat };
      }
      const link = childOf(target.area.at, ...target.segments.slice(0, found.depth));
      absolute = normalise(posix.resolve(posix.dirname(link), found.stat.target, ...rest));
    }
    throw new BerthError(
      'invalid_input',
      `${quoted(asked)} is a loop of links, or passes more than ${LIMITS.linksPerPath}.`,
    );
  }

  async find(path: string, options?: { follow: boolean }): Promise<Existing> {
    const file = await this.locate(path, options);
    this.#options.guard?.settle();
    return existing(file);
  }

  /** A denied path is left out of listings. */
  hides(path: string): boolean {
    return this.#options.guard?.effectOn(path, 'read') === 'deny';
  }

  /** For content that a request comes upon without naming it, and so cannot ask about. */
  mayRead(path: string): boolean {
    return (this.#options.guard?.effectOn(path, 'read') ?? 'allow') === 'allow';
  }

  /** For a path that a request uses without locating it. */
  permit(path: string, access: Access): void {
    this.#options.guard?.note(path, access);
    this.#options.guard?.settle();
  }

  /** The back end of an area of this user's view. From here on, losing the area ends the request. */
  reach(area: Area, view = this.view()): Backend {
    this.#use(view, { id: area.id, writable: false });
    return this.#options.backendFor(area, view, this.signal);
  }

  /** For what is written to an area, or taken from it, other than through its back end. */
  roomOf(area: Area): Room | undefined {
    return this.#options.roomOf?.(area);
  }

  /** Opens a regular file for the length of `work`. */
  async read<T>(file: Located, work: (opened: OpenFile) => Promise<T>): Promise<T> {
    this.#options.guard?.settle();
    const { type } = existing(file).stat;
    if (type !== 'file') throw faultAt(file.path, type === 'directory' ? 'EISDIR' : 'special');
    return at(file.path, async () => {
      const opened = await file.backend.open(file.segments);
      try {
        return await work(opened);
      } finally {
        await opened.close();
      }
    });
  }

  /**
   * The one way to change anything: checks that each place is writable, and runs `work` under their locks.
   * Their `stat` is brought up to date first.
   */
  async change<T>(
    places: [Located, ...Located[]],
    work: () => Promise<T>,
    { locked = places, seeThrough, ...use }: ChangeOptions = {},
  ): Promise<T> {
    for (const { area, path } of places) {
      if (!area.writable)
        throw new BerthError('read_only', `${quoted(path)} is read-only for you. ${readOnlyHint(area)}`);
      this.#use(this.view(), area);
    }
    return this.#options.locks.hold(locked, async () => {
      this.signal.throwIfAborted();
      for (const place of places) {
        const found = await at(place.path, () => place.backend.probe(place.segments));
        if (found && found.depth !== place.segments.length) throw faultAt(place.path, 'ELOOP');
        place.stat = found?.stat;
      }
      if (this.#options.guard) await permitChange(this.#options.guard, places, use);
      return at(places[0].path, seeThrough ? () => this.#seeThrough(work) : work);
    });
  }

  async write(path: string, bytes: Bytes, options?: WriteOptions): Promise<Existing & { created: boolean }> {
    const file = await this.locateFile(path);
    return this.change([file], async () => ({
      ...file,
      created: !file.stat,
      stat: await file.backend.write(file.segments, bytes, options),
    }));
  }

  /** For writing: a path that is spelled as a folder must not become a file. */
  async locateFile(path: string): Promise<Located> {
    const file = await this.locate(path);
    if (path.endsWith('/')) throw faultAt(file.path, 'EISDIR');
    return file;
  }

  async makeFolder(path: string): Promise<Located> {
    const folder = await this.locate(path);
    const make = async (): Promise<void> => {
      if (folder.stat && folder.stat.type !== 'directory') throw faultAt(folder.path, 'EEXIST');
      if (!folder.stat) await folder.backend.makeFolder(folder.segments);
    };
    await this.change([folder], make, { locked: [apartFromContent(folder)] });
    return folder;
  }

  async #seeThrough<T>(work: () => Promise<T>): Promise<T> {
    this.#seesThrough++;
    try {
      return await work();
    } finally {
      this.#seesThrough--;
      if (this.#left) this.leave(this.#left);
    }
  }

  #use(view: View, area: Pick<Area, 'id' | 'writable'>): void {
    if (!this.#used.some(({ id, writable }) => id === area.id && writable === area.writable))
      this.#used.push(area);
    // The area may come from a view that was read before a revocation.
    if (!allows(view, area)) this.endIfRevoked();
    this.signal.throwIfAborted();
  }
}

export function existing(file: Located): Existing {
  const { stat } = file;
  if (!stat) throw faultAt(file.path, 'ENOENT');
  return { ...file, stat };
}

function readOnlyHint(area: Area): string {
  if (area.kind === 'index') return `Read ${quoted(childOf(area.at, 'README.md'))} for what belongs here.`;
  const canBeGranted = area.kind === 'memory' || (area.kind === 'mount' && area.backstage);
  return canBeGranted
    ? 'Ask for write access, or work on a copy in your home.'
    : 'Work on a copy in your home.';
}

import PQueue from 'p-queue';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { type Room, within } from '../files/room.ts';
import { authorize, type Capability, can, userOf } from '../policy/capabilities.ts';
import type { Principal, User } from '../policy/principal.ts';
import { cancelled } from '../runtime/channel/call.ts';
import type { Computer } from '../runtime/computer.ts';
import type { Confinement } from '../runtime/confinement.ts';
import type { Audit } from '../store/audit.ts';
import type { GithubTools, ReleaseChoice } from './github/tools.ts';
import { NpmPackages } from './npm.ts';
import { PipPackages } from './pip.ts';
import type { InstalledPackage, Operation, OutdatedPackage, Source } from './source.ts';
import { formatSpec, PACKAGE_KINDS, type PackageKind, type PackageSpec } from './spec.ts';
import { SystemPackages } from './system.ts';
import { type RuntimeVersion, Workshop } from './workshop.ts';

export interface PackagesParts {
  users: { byId(id: string): User | undefined };
  computerOf(userId: string): Computer;
  confinementOf(userId: string): Confinement;
  /** With no user, for the box's tools. */
  roomOf(userId?: string): Room;
  /** The box's own tools, which belong to no user. */
  github: GithubTools;
  audit: Audit;
}

export interface PackageListing {
  packages: InstalledPackage[];
  /** System packages that are on record, but that the last restore could not bring back. */
  unrestored: InstalledPackage[];
}

type Work = 'download' | 'remove';

// System packages first, since they may be the runtime or the compiler that the others need.
const ORDER: PackageKind[] = ['system', 'pip', 'npm', 'github'];
const SOURCES = { pip: PipPackages, npm: NpmPackages, system: SystemPackages };

/** Every kind of package behind one door, which checks who is asking. */
export class Packages {
  readonly #parts: PackagesParts;
  readonly #turns = new Map<string, PQueue>();

  constructor(parts: PackagesParts) {
    this.#parts = parts;
  }

  async list(principal: Principal, operation: Operation, only?: PackageKind): Promise<PackageListing> {
    const kinds = this.#kindsOf(principal, only);
    const system =
      kinds.includes('system') && new SystemPackages(this.#workshop(principal, 'namespace.read'));
    const [unrestored, ...lists] = await Promise.all([
      system ? system.unrestored(operation) : [],
      ...kinds.map((kind) => this.#source(principal, kind, 'namespace.read').list(operation)),
    ]);
    return { packages: lists.flat(), unrestored };
  }

  runtimes(principal: Principal, operation: Operation): Promise<RuntimeVersion[]> {
    return this.#workshop(principal, 'namespace.read').runtimes(operation);
  }

  async outdated(principal: Principal, operation: Operation, only?: PackageKind): Promise<OutdatedPackage[]> {
    const found: OutdatedPackage[] = [];
    for (const kind of this.#kindsOf(principal, only)) {
      const source = this.#source(principal, kind, 'command.run');
      this.#requireAble(principal, kind, 'download');
      found.push(...(await this.#inTurn(principal, kind, operation, () => source.outdated(operation))));
    }
    return found;
  }

  /** Needs no network, and waits for no install. The specs keep their order. */
  async missing(principal: Principal, specs: PackageSpec[], operation: Operation): Promise<PackageSpec[]> {
    const asking = byKind(specs).map(([kind, some]) =>
      this.#source(principal, kind, 'namespace.read').missing(some, operation),
    );
    const lacking = new Set((await Promise.all(asking)).flat().map(formatSpec));
    return specs.filter((spec) => lacking.has(formatSpec(spec)));
  }

  install(principal: Principal, specs: PackageSpec[], operation: Operation): Promise<InstalledPackage[]> {
    return this.#change(principal, specs, operation, (source, some) => source.install(some, operation));
  }

  update(principal: Principal, specs: PackageSpec[], operation: Operation): Promise<InstalledPackage[]> {
    return this.#change(principal, specs, operation, (source, some) => source.update(some, operation));
  }

  /** Updates whatever is outdated, of all that the caller may change. */
  async updateAll(principal: Principal, operation: Operation): Promise<InstalledPackage[]> {
    const specs: PackageSpec[] = [];
    for (const kind of this.#kindsOf(principal)) {
      if (kind === 'github' && !can(principal, 'admin')) continue;
      for (const { name } of await this.outdated(principal, operation, kind))
        specs.push({ kind, name, pin: '' });
    }
    return this.update(principal, specs, operation);
  }

  async remove(principal: Principal, specs: PackageSpec[], operation: Operation): Promise<void> {
    // Backwards, so that npm is still there to remove its packages.
    for (const [kind, some, source] of this.#permitted(principal, specs, 'remove').reverse()) {
      await this.#inTurn(principal, kind, operation, () => source.remove(some, operation));
    }
  }

  /** Returns the box's tools to their previous versions. */
  rollback(principal: Principal, specs: PackageSpec[], operation: Operation): Promise<InstalledPackage[]> {
    if (specs.some(({ kind }) => kind !== 'github')) {
      throw new BerthError(
        'invalid_input',
        'Only github: tools keep a previous version. Install the one that you want.',
      );
    }
    return this.#change(principal, specs, operation, (_, some) =>
      this.#parts.github.rollback(some, operation),
    );
  }

  releases(principal: Principal, name: string, operation: Operation): Promise<ReleaseChoice[]> {
    authorize(principal, 'admin');
    return this.#parts.github.releases(name.replace(/^github:/, ''), operation);
  }

  async #change(
    principal: Principal,
    specs: PackageSpec[],
    operation: Operation,
    work: (source: Source, specs: PackageSpec[]) => Promise<InstalledPackage[]>,
  ): Promise<InstalledPackage[]> {
    const changed: InstalledPackage[] = [];
    for (const [kind, some, source] of this.#permitted(principal, specs, 'download')) {
      const room = this.#parts.roomOf(kind === 'github' ? undefined : userOf(principal).id);
      // Its size is not known, so this only refuses where nothing fits. It is then watched like any command.
      const install = (): Promise<InstalledPackage[]> =>
        within(room, LIMITS.diskEntryBytes, () => work(source, some));
      changed.push(...(await this.#inTurn(principal, kind, operation, install)));
    }
    return changed;
  }

  /** Checks every kind before any is changed. */
  #permitted(principal: Principal, specs: PackageSpec[], work: Work): [PackageKind, PackageSpec[], Source][] {
    return byKind(specs).map(([kind, some]) => {
      if (kind === 'github') {
        authorize(principal, 'admin');
        // These run in everybody's container.
        const details = { specs: some.map(formatSpec) };
        this.#parts.audit.record('security.box_tools_change', { actor: principal.user, details });
      }
      const source = this.#source(principal, kind, 'command.run');
      this.#requireAble(principal, kind, work);
      return [kind, some, source];
    });
  }

  /** Said beforehand, since pip, npm and apt would retry for minutes and then blame something else. */
  #requireAble(principal: Principal, kind: PackageKind, work: Work): void {
    if (kind === 'github') return;
    const { sealed, reach } = this.#parts.confinementOf(userOf(principal).id);
    if (!sealed && (work === 'remove' || reach.mode !== 'none')) return;
    const cause = sealed
      ? 'is sealed, so its packages cannot change'
      : 'has no network, so no package can be fetched';
    throw new BerthError(
      'forbidden',
      `This computer ${cause}. An admin can add a package to the image, or change your security group.`,
    );
  }

  async #inTurn<T>(
    principal: Principal,
    kind: PackageKind,
    { signal, progress }: Operation,
    work: () => Promise<T>,
  ): Promise<T> {
    // The box's tools have a queue of their own.
    if (kind === 'github') return work();
    const owner = userOf(principal).id;
    const queue = this.#turns.get(owner) ?? new PQueue({ concurrency: 1 });
    if (!this.#turns.has(owner))
      this.#turns.set(
        owner,
        queue.on('idle', () => this.#turns.delete(owner)),
      );
    if (queue.size >= LIMITS.waitingPackageOperations) {
      throw new BerthError(
        'rate_limited',
        `${queue.size} package operations are waiting. Retry once they are done.`,
      );
    }
    if (queue.pending > 0) progress?.('Waiting for another package operation to finish.');
    return queue.add(() => (signal.aborted ? Promise.reject(cancelled()) : work()));
  }

  /** A key with no user still sees the box's tools. */
  #kindsOf({ user }: Principal, only?: PackageKind): PackageKind[] {
    if (only) return [only];
    return user ? [...PACKAGE_KINDS] : ['github'];
  }

  #source(principal: Principal, kind: PackageKind, needs: Capability): Source {
    return kind === 'github' ? this.#parts.github : new SOURCES[kind](this.#workshop(principal, needs));
  }

  #workshop(principal: Principal, needs: Capability): Workshop {
    authorize(principal, needs);
    const { id } = userOf(principal);
    return new Workshop(() => {
      // Again for each command, since a role can change while an operation waits for its turn.
      authorize({ ...principal, user: this.#parts.users.byId(id) }, needs);
      return this.#parts.computerOf(id);
    });
  }
}

function byKind(specs: PackageSpec[]): [PackageKind, PackageSpec[]][] {
  return ORDER.flatMap((kind): [PackageKind, PackageSpec[]][] => {
    const some = specs.filter((spec) => spec.kind === kind);
    return some.length > 0 ? [[kind, some]] : [];
  });
}

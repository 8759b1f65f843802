import { join } from 'node:path';
import { BerthError } from '../core/errors.ts';
import type { Area, View } from '../namespace/view.ts';
import { cancelled } from '../runtime/channel/call.ts';
import type { Computer } from '../runtime/computer.ts';
import type { Backend } from './backend.ts';
import { ContainerBackend } from './container-backend.ts';
import { Deletions, type DeletionsOptions } from './deletions.ts';
import { withFallback } from './fallback.ts';
import { Files } from './files.ts';
import type { PathGuard } from './guard.ts';
import { HostBackend } from './host/backend.ts';
import { HAS_DESCRIPTOR_PATHS } from './host/folder.ts';
import { indexBackend } from './index-backend.ts';
import { Locks } from './locks.ts';
import { Memory, type MemoryOptions } from './memory.ts';
import { metered, type RoomOf } from './room.ts';

export interface NamespacesOptions extends DeletionsOptions, MemoryOptions {
  /** Empty for an account that is deactivated or deleted. */
  viewOf(computerId: string): View;
  computerOf(computerId: string): Computer;
  roomOf?: RoomOf;
}

export interface Namespace {
  files: Files;
  deletions: Deletions;
  memory: Memory;
}

/** Everybody's namespaces, and the requests that are using them. */
export class Namespaces {
  readonly #options: NamespacesOptions;
  readonly #locks = new Locks();
  readonly #inUse = new Map<Files, string>();

  constructor(options: NamespacesOptions) {
    this.#options = options;
  }

  /** With the id of one of their sandboxes, the files are those that its shell sees. */
  async use<T>(
    userId: string,
    signal: AbortSignal,
    work: (namespace: Namespace) => Promise<T>,
    guard?: PathGuard,
    computerId = userId,
  ): Promise<T> {
    const files: Files = new Files({
      view: () => this.#options.viewOf(computerId),
      backendFor: (area, view, ending) => {
        const backend = this.#backendFor(computerId, memory, area, view, ending);
        const room = area.writable && files.roomOf(area);
        return room ? metered(backend, room) : backend;
      },
      roomOf: this.#options.roomOf,
      locks: this.#locks,
      guard,
    });
    const memory = new Memory(files, userId, this.#options);
    // With a reason of Berth's own, the caller has not left but has been turned away.
    const leave = (): void =>
      signal.reason instanceof BerthError ? files.end(cancelled()) : files.leave(cancelled());
    if (signal.aborted) leave();
    signal.addEventListener('abort', leave);
    this.#inUse.set(files, userId);
    try {
      return await work({ files, memory, deletions: new Deletions(files, userId, this.#options) });
    } finally {
      this.#inUse.delete(files);
      signal.removeEventListener('abort', leave);
    }
  }

  /** Ends each request of this user's that holds access which they have just lost. */
  revoke(userId: string): void {
    for (const [files, holder] of this.#inUse) if (holder === userId) files.endIfRevoked();
  }

  /** The one place where a back end is chosen. */
  #backendFor(computerId: string, memory: Memory, area: Area, view: View, signal: AbortSignal): Backend {
    if (area.kind === 'memory') return memory.backend(area);
    if (area.kind === 'index') return indexBackend(area, view);
    const container = new ContainerBackend(this.#options.computerOf(computerId), area.at, signal);
    if (area.kind === 'container' || !HAS_DESCRIPTOR_PATHS) return container;

    const { source: root, linked, backstage } = area;
    const staging = backstage && !linked ? join(backstage, 'staging') : undefined;
    return withFallback(
      new HostBackend({ root, linked, staging, owner: this.#options.owner, signal }),
      container,
    );
  }
}

import { LIMITS } from '../core/limits.ts';
import type { Area } from '../namespace/view.ts';
import type { Backend, Stat } from './backend.ts';

/** Disk space for the writes to one area. The parts above supply it. */
export interface Room {
  /** `replaces` is what the write frees once it is whole. */
  claim(replaces?: number): Claim;
  /** Something was deleted or moved there. */
  touch(): void;
}

export interface Claim {
  /** Holds space for this many bytes in all, or throws the refusal. */
  reach(bytes: number): Promise<void>;
  /** With what was written in the end, or with nothing after a failure. */
  settle(bytes?: number): void;
}

/** Undefined where nothing is counted. */
export type RoomOf = (area: Area) => Room | undefined;

/** A back end that adds nothing without room for it. Removing and renaming are never refused. */
export function metered(backend: Backend, room: Room): Backend {
  const { eraseTree } = backend;
  const touching = <T>(work: Promise<T>): Promise<T> => work.finally(() => room.touch());
  return {
    probe: (path) => backend.probe(path),
    open: (path) => backend.open(path),
    list: (path) => backend.list(path),
    stat: (folder, names) => backend.stat(folder, names),

    async write(path, bytes, options) {
      const claim = room.claim(takenBy((await backend.probe(path))?.stat));
      let size = 0;
      const counted = async function* (): AsyncGenerator<Uint8Array> {
        for await (const piece of bytes) {
          size += piece.length;
          await claim.reach(size);
          yield piece;
        }
      };
      try {
        await claim.reach(Math.max(options?.size ?? 0, LIMITS.diskEntryBytes));
        const stat = await backend.write(path, counted(), options);
        claim.settle(takenBy(stat));
        return stat;
      } finally {
        claim.settle();
      }
    },
    append: (path, bytes) => within(room, bytes.length, () => backend.append(path, bytes)),
    makeFolder: (path, mode) => within(room, LIMITS.diskEntryBytes, () => backend.makeFolder(path, mode)),
    makeLink: (path, target) => within(room, LIMITS.diskEntryBytes, () => backend.makeLink(path, target)),

    rename: (from, to) => touching(backend.rename(from, to)),
    erase: (path) => touching(backend.erase(path)),
    eraseTree: eraseTree && ((path) => touching(eraseTree.call(backend, path))),
  };
}

/** Runs work that adds about this many bytes, if they fit. */
export async function within<T>(room: Room | undefined, bytes: number, work: () => Promise<T>): Promise<T> {
  const claim = room?.claim();
  try {
    await claim?.reach(bytes);
    const result = await work();
    claim?.settle(bytes);
    return result;
  } finally {
    claim?.settle();
  }
}

function takenBy(stat: Stat | undefined): number {
  return stat ? Math.max(stat.allocated ?? stat.size, LIMITS.diskEntryBytes) : 0;
}

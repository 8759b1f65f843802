import { childOf } from '../namespace/paths.ts';
import type { Stat } from './backend.ts';
import { type Place, walk } from './walk.ts';

/** `write` is any change. `delete_tree` is the kind of write that removes a folder with all that is in it. */
export const ACCESSES = ['read', 'write', 'delete_tree'] as const;
export type Access = (typeof ACCESSES)[number];

export type Effect = 'allow' | 'ask' | 'deny';

/** A policy's say over the paths of one request. */
export interface PathGuard {
  effectOn(path: string, access: Access): Effect;
  /** Throws if this is denied, and remembers it if it needs approval. Messages call the path `known`. */
  note(path: string, access: Access, known?: string): void;
  /** Throws unless all that was remembered is approved. */
  settle(): void;
}

type Changed = Place & { stat: Stat | undefined };

/** Moving or deleting a folder is judged for all that is in it, or a denied file could be carried out of its rule. */
export async function permitChange(
  guard: PathGuard,
  places: [Changed, ...Changed[]],
  { access = 'write', withContent }: { access?: Access; withContent?: boolean },
): Promise<void> {
  const uses = places.map(({ path }, index) => ({ path, access: index === 0 ? access : 'write' }));
  for (const use of uses) guard.note(use.path, use.access);
  if (withContent && places[0].stat?.type === 'directory') {
    for await (const { trail } of walk(places[0])) {
      for (const { path, access } of uses) {
        guard.note(childOf(path, ...trail), 'read', path);
        guard.note(childOf(path, ...trail), access, path);
      }
    }
  }
  guard.settle();
}

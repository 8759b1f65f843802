import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Owner } from '../../core/owner.ts';
import type { Stat } from '../../files/backend.ts';
import { faultAt } from '../../files/faults.ts';
import type { Files } from '../../files/files.ts';
import { HostBackend } from '../../files/host/backend.ts';
import type { Namespace } from '../../files/namespaces.ts';
import { eraseTree, renameOrCopy } from '../../files/transfer.ts';
import { type Entry, inside, type Place, walk } from '../../files/walk.ts';
import { childOf } from '../../namespace/paths.ts';
import type { MountArea } from '../../namespace/view.ts';
import { isBarred, judge, type Wish } from './differences.ts';
import type { Step } from './journal.ts';

/** What restic brought out, where no container can see it. */
export type Staged = Place & { backend: HostBackend; area: MountArea };

interface Move {
  trail: string[];
  /** What is in its way. */
  now: Stat | undefined;
  fingerprint: string;
}

/**
 * Moves in what differs, each thing whole, and what it replaces into the trash. Nothing moves until the rules have
 * allowed all of it. Each step is added to `steps` as it begins, so that a restore that fails can be undone too.
 */
export async function merge(
  { files, deletions }: Namespace,
  wish: Wish,
  staged: Staged,
  owner: Owner,
  steps: Step[],
): Promise<void> {
  const moves: Move[] = [];
  for await (const move of movesFor(files, wish, staged, [])) moves.push(move);

  const { source: root, linked } = staged.area;
  const mount = new HostBackend({ root, linked, owner, signal: files.signal });
  for (const { trail, now, fingerprint } of moves) {
    // Calls on a local disk never wait, so other requests get their turn here.
    await nextTurn();
    const [from, to] = [inside(staged, ...trail), { ...inside(wish.destination, ...trail), stat: undefined }];
    const replaced = now && (await deletions.delete(to.path, now.type === 'directory')).trashId;
    steps.push({ segments: to.segments, fingerprint, replaced: replaced ?? null });
    await files.change([to], () => {
      if (to.stat) throw faultAt(to.path, 'EEXIST');
      return renameOrCopy(() => staged.backend.rename(from.segments, to.segments, mount), from, to);
    });
  }
}

/** It changes with anything in a tree, and not by a move. Undefined if nothing is there. */
export async function fingerprintOf(top: Place): Promise<string | undefined> {
  const hash = createHash('sha256');
  const add = async (place: Place, trail: string[]): Promise<Stat | undefined> => {
    const stat = (await place.backend.probe(place.segments))?.stat;
    hash.update(
      JSON.stringify([
        trail,
        stat?.type,
        stat?.type === 'file' ? [stat.size, stat.modifiedMs] : stat?.target,
      ]),
    );
    return stat;
  };
  const stat = await add(top, []);
  if (stat?.type === 'directory') for await (const entry of walk(top)) await add(entry, entry.trail);
  return stat && hash.digest('base64url').slice(0, 22);
}

async function* movesFor(files: Files, wish: Wish, staged: Staged, trail: string[]): AsyncGenerator<Move> {
  const from = inside(staged, ...trail);
  const saved = (await from.backend.probe(from.segments))?.stat;
  if (!saved) return;
  const { verdict, now } = await judge(files, wish, trail, saved);
  if (verdict === 'alike' && saved.type === 'directory') {
    for await (const entry of walk(from, { depth: 1 }))
      yield* movesFor(files, wish, staged, [...trail, ...entry.trail]);
  }
  if (verdict !== 'bring') return;
  if (now?.type === 'directory') files.permit(childOf(wish.destination.path, ...trail), 'delete_tree');
  await permitTree(files, wish, from, trail, saved);
  yield { trail, now, fingerprint: String(await fingerprintOf(from)) };
}

/** What a rule hides is taken out of the copy, so that one such file does not keep its whole folder away. */
async function permitTree(
  files: Files,
  wish: Wish,
  top: Place,
  trail: string[],
  { type }: Stat,
): Promise<void> {
  const permit = (below: string[]): void => {
    files.permit(childOf(wish.origin.path, ...trail, ...below), 'read');
    files.permit(childOf(wish.destination.path, ...trail, ...below), 'write');
  };
  const staysOut = (entry: Entry): boolean =>
    entry.type === 'other' || isBarred(files, wish, [...trail, ...entry.trail]);
  permit([]);
  if (type !== 'directory') return;
  for await (const entry of walk(top, { enter: (folder) => !staysOut(folder) })) {
    if (staysOut(entry)) await eraseTree(entry);
    else permit(entry.trail);
  }
}

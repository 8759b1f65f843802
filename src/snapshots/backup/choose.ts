import { BerthError } from '../../core/errors.ts';
import { closesRound, type Snapshot } from '../restic/snapshot.ts';

/** A round that reached its end. */
export interface BackupItem {
  id: string;
  taken_at: string;
  reason: Snapshot['reason'];
  /** Null for one of the whole box. */
  user: string | null;
  bytes: number;
}

export interface Chosen {
  closing: Snapshot;
  /** A part that failed in this round comes from the last one before it. */
  snapshotOf(part: string): Snapshot | undefined;
}

/** All lists here are newest first. */
export function backupsIn(snapshots: Snapshot[]): BackupItem[] {
  const bytes = new Map<string, number>();
  for (const each of snapshots) bytes.set(each.round, (bytes.get(each.round) ?? 0) + each.bytes);
  return snapshots.filter(closesRound).map(({ round, taken_at, reason, username }) => ({
    id: round,
    taken_at,
    reason,
    user: username,
    bytes: bytes.get(round) ?? 0,
  }));
}

export function chooseBox(snapshots: Snapshot[], id: string | undefined): Chosen {
  const closing = snapshots.find(({ part, round }) => part === 'box' && (id ?? round) === round);
  if (closing) return chosen(snapshots, closing);
  const what = id === undefined ? 'no backup of a whole box' : 'no backup of a whole box with that id';
  throw new BerthError(
    'not_found',
    `That repository has ${what}. \`berth restore --list\` shows what it has; --user restores one person.`,
  );
}

/** The last that has this name in it, which for somebody who was deleted is not the last of all. */
export function choosePerson(
  snapshots: Snapshot[],
  id: string | undefined,
  username: string,
): Chosen & { userId: string } {
  const closings = new Map(snapshots.filter(closesRound).map((each) => [each.round, each]));
  for (const { part, round, ...home } of snapshots) {
    const closing = closings.get(round);
    if (closing && part.startsWith('user:') && home.username === username && (id ?? round) === round)
      return { ...chosen(snapshots, closing), userId: part.slice('user:'.length) };
  }
  const where = id === undefined ? 'No backup in that repository' : 'No backup with that id';
  throw new BerthError(
    'not_found',
    `${where} has a user named ${username}. Give the name that they had at the time, or another repository with --from.`,
  );
}

function chosen(snapshots: Snapshot[], closing: Snapshot): Chosen {
  const oldestFirst = snapshots.toReversed();
  const before = oldestFirst.filter(({ taken_at }) => taken_at <= closing.taken_at);
  const own = oldestFirst.filter(({ round }) => round === closing.round);
  const byPart = new Map([...before, ...own].map((each) => [each.part, each]));
  return { closing, snapshotOf: (part) => byPart.get(part) };
}

import { z } from 'zod';
import type { Owner } from '../../core/owner.ts';

/** What Berth notes on each snapshot. It is kept in restic's tags, so a repository explains itself. */
export interface Note {
  /** Shared by all the snapshots of one pass over the box, or over one person. */
  round: string;
  /** `user:{id}` or `space:{id}`; or what closes a round, with the records: `box` or `person:{id}`. */
  part: string;
  reason: 'daily' | 'asked';
  /** Of a user's or a person's part. */
  username: string | null;
  /** The ids of those who could read it at the time, or `everyone`. */
  readers: string[];
  /** Its name, such as `shared/Family`, for somebody who has only restic. */
  holds?: string;
  /** On what closes a round: the parts of which some files could not be read. */
  incomplete?: string[];
  /** The ids of the members' files on that box. */
  agent: Owner;
}

export interface Snapshot extends Note {
  id: string;
  taken_at: string;
  bytes: number;
}

const listedSchema = z.array(
  z.object({
    id: z.string().regex(/^[0-9a-f]{64}$/),
    time: z.string(),
    tags: z.array(z.string()).default([]),
    summary: z.object({ total_bytes_processed: z.number() }).optional(),
  }),
);

export function closesRound({ part }: Pick<Note, 'part'>): boolean {
  return part === 'box' || part.startsWith('person:');
}

export function tagsOf(note: Note): string[] {
  const { round, part, reason, username, readers, agent, holds, incomplete = [] } = note;
  return [
    `round=${round}`,
    `part=${part}`,
    `reason=${reason}`,
    `agent=${agent.uid}:${agent.gid}`,
    ...(username === null ? [] : [`username=${username}`]),
    // A comma would start another tag, which could name a reader.
    ...(holds === undefined ? [] : [`holds=${holds.replaceAll(',', '')}`]),
    ...readers.map((id) => `reader=${id}`),
    ...incomplete.map((name) => `incomplete=${name}`),
  ];
}

/** Newest first. Snapshots that Berth did not make are left out, and so are never forgotten. */
export function parseSnapshots(listed: unknown): Snapshot[] {
  const snapshots = listedSchema.parse(listed).flatMap(({ id, time, tags, summary }): Snapshot[] => {
    const all = (name: string): string[] =>
      tags.filter((tag) => tag.startsWith(`${name}=`)).map((tag) => tag.slice(name.length + 1));
    const [[round], [part], [username = null], [agent = '']] = [
      all('round'),
      all('part'),
      all('username'),
      all('agent'),
    ];
    if (!round || !part || !/^\d+:\d+$/.test(agent)) return [];
    const [uid = 0, gid = 0] = agent.split(':').map(Number);
    return [
      {
        id,
        taken_at: new Date(time).toISOString(),
        bytes: summary?.total_bytes_processed ?? 0,
        round,
        part,
        reason: all('reason').includes('daily') ? 'daily' : 'asked',
        username,
        readers: all('reader'),
        ...(all('incomplete').length > 0 && { incomplete: all('incomplete') }),
        agent: { uid, gid },
      },
    ];
  });
  return snapshots.sort((a, b) => b.taken_at.localeCompare(a.taken_at));
}

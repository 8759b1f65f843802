import type { Allowance } from '../core/sizes.ts';
import type { Ledger, Parts } from './ledger.ts';
import type { Holder, Payers } from './payers.ts';

/** What a user, a folder or a project takes of the disk, in bytes. */
export interface DiskEntry {
  id: string;
  kind: Holder['kind'];
  name: string;
  /** The sum of `parts`. */
  used: number;
  /** `projects` are those that count against a user. */
  parts: Parts & { projects: number };
  /** Null if there is none, and for a project that counts against its owner. */
  limit: number | null;
  /** What an admin has set in place of the default. */
  override: Allowance | null;
  /** The owner whose limit a project shares. */
  counts_against: string | null;
  /** A directory of the host's own. Only its trash is measured. */
  linked: boolean;
  /** False if a part could not be read, so that it takes at least this much. */
  complete: boolean;
  /** Null until it has been measured once. */
  measured_at: string | null;
}

export function entryOf(holder: Holder, ledger: Ledger, payers: Payers): DiskEntry {
  const { id, kind, name, override, linked } = holder;
  const payer = payers.of(id);
  const pays = payer?.id === id;
  const areas = payers.withProjects(id);
  const { parts, measuredAt } = ledger.get(id);
  return {
    id,
    kind,
    name,
    used: ledger.used(areas),
    parts: { ...parts, projects: ledger.used(areas.slice(1)) },
    limit: pays ? payer.limit : null,
    override,
    counts_against: pays ? null : (payer?.name ?? null),
    linked: Boolean(linked),
    complete: areas.every((each) => ledger.get(each).complete),
    measured_at: measuredAt,
  };
}

import type { DataFolder } from '../core/data-folder.ts';
import type { Owner } from '../core/owner.ts';
import type { User } from '../policy/principal.ts';
import type { Audit } from '../store/audit.ts';
import type { Discards } from '../store/discards.ts';
import type { AccessChanges, Pending } from './access-changes.ts';
import type { Access, Spaces } from './spaces.ts';

/** What sharing needs to know of accounts. */
export interface People {
  byId(id: string): User | undefined;
  find(username: string): User | undefined;
  get(username: string): User;
  list(): User[];
}

export interface SharingParts {
  data: DataFolder;
  owner: Owner;
  people: People;
  spaces: Spaces;
  changes: AccessChanges;
  discards: Discards;
  audit: Audit;
}

export interface Membership {
  user: string;
  access: Access;
}

export interface MembershipChange {
  /** What that person has now, which "everyone" may still give after they were removed by name. */
  access: Access | null;
  pending: Pending[];
}

export function asAffected({ id, username }: User): { id: string; user: string } {
  return { id, user: username };
}

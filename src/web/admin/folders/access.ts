import type { Membership } from '../../../sharing/parts.ts';
import type { Access } from '../../../sharing/spaces.ts';

export const EVERYONE = 'everyone';

export interface Change {
  user: string;
  /** Null takes the entry away. */
  access: Access | null;
}

/** A person's own entry wins over everyone's, so adding one can take access away, and removing one need not. */
export function takesAway(members: Membership[], { user, access }: Change, madeByApp: boolean): boolean {
  const entryOf = (name: string) => members.find((each) => each.user === name)?.access;
  const otherwise = user === EVERYONE || madeByApp ? undefined : entryOf(EVERYONE);
  return rank(access ?? otherwise) < rank(entryOf(user) ?? otherwise);
}

function rank(access: Access | undefined): number {
  return [undefined, 'read', 'write'].indexOf(access);
}

import type { Writers } from '../../accounts/writers.ts';
import type { Principal, User } from '../../policy/principal.ts';
import type { Terms } from '../open-turns.ts';

const NO_WRITER =
  "Only this group's writers can cause a write or a command, and whoever sent this message is not one. " +
  'Do not look for a way round it. Tell them that a writer can ask for it, or add them with /addwriter; /writers lists the writers.';

/** Whom a turn's next step runs as. In a group chat it only reads, unless a writer began it and still is one. */
export function principalOf(user: User, { acting, writer, direct }: Terms, writers: Writers): Principal {
  // No scopes: an admin's assistant is no admin.
  const principal = { user, scopes: [], acting };
  if (user.group_chat === undefined || direct) return principal;
  return writer !== undefined && writers.has(user, writer)
    ? { ...principal, writer }
    : { ...principal, onlyReads: NO_WRITER };
}

import type { Principal } from '../policy/principal.ts';
import type { Details, Occurrence } from '../store/audit.ts';

/** An entry for the audit log. `via` names the key or the sign-in, since a key may have no owner. */
export function doneBy(
  caller: Principal | undefined,
  subject: Occurrence['subject'],
  details: Details = {},
): Occurrence {
  return { actor: caller?.user, subject, details: { ...details, via: caller?.credential?.id } };
}

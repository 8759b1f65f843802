import { z } from 'zod';
import type { Users } from '../../accounts/users.ts';
import { authorize, can, userOf } from '../../policy/capabilities.ts';
import type { Audit } from '../../store/audit.ts';
import { type Route, route } from '../route.ts';

const querySchema = z.strictObject({
  event: z
    .string()
    .max(100)
    .transform((event) => `security.${event.replace(/^security\.?|\*$/g, '')}`)
    .optional(),
  user: z.string().optional(),
  since: z.coerce
    .date({ error: 'expected a date such as 2027-01-31' })
    .transform((date) => date.toISOString())
    .optional(),
  before: z.coerce.number().int().optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});

export interface AuditFilter {
  event?: string;
  user?: string;
  since?: string;
  /** The id of the last entry of the page before. */
  before?: number;
  limit?: number;
}

export function auditRoutes(audit: Audit, users: Users): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/audit',
      needs: 'account.read',
      query: querySchema,
      /** An admin reads all, and anybody else what they did or what concerns them. */
      handle({ principal, query: { user, limit, ...filter } }) {
        if (user !== undefined && user.toLowerCase() !== principal.user?.username)
          authorize(principal, 'admin');
        const about =
          user === undefined ? (can(principal, 'admin') ? undefined : userOf(principal)) : users.get(user);
        const entries = audit.query({ ...filter, userId: about?.id, limit: limit + 1 });
        return { entries: entries.slice(0, limit), truncated: entries.length > limit };
      },
    }),
  ];
}

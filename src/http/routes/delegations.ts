import { z } from 'zod';
import type { Runs } from '../../chat/delegation/runs.ts';
import { LIMITS } from '../../core/limits.ts';
import { userOf } from '../../policy/capabilities.ts';
import type { Origin } from '../../policy/origin.ts';
import { originOf } from '../origin.ts';
import { type Route, route } from '../route.ts';

const id = z.string().min(1).max(64).optional();

export function delegationRoutes(runs: Runs, requireOwn: (origin: Origin) => void): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/delegations',
      needs: 'namespace.read',
      query: z.strictObject({
        parent: id.describe('The id of the conversation or delegation that they came from.'),
        before: id.describe('The id of the last one on the page before.'),
        limit: z.coerce.number().int().min(1).max(LIMITS.listedItems).default(50),
      }),
      handle({ principal, query, incoming }) {
        requireOwn(originOf(incoming));
        return runs.list(userOf(principal).id, query);
      },
    }),
  ];
}

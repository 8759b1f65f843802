import { z } from 'zod';
import type { GroupChanges } from '../../accounts/group-changes.ts';
import { connectorOf } from '../../core/connector-names.ts';
import { BerthError } from '../../core/errors.ts';
import { suggest, validate } from '../../core/validate.ts';
import type { Deciders } from '../../policy/deciders.ts';
import { groupNameSchema, groupSchema, type Rule } from '../../policy/group.ts';
import { namesTool, pathTest } from '../../policy/rules.ts';
import { TOOLS } from '../../tools/list.ts';
import { type Route, route } from '../route.ts';

const paramsSchema = z.object({ name: groupNameSchema });

export function groupRoutes(groups: GroupChanges): Route[] {
  const nameIn = (params: unknown): string => validate(paramsSchema, params).name;
  return [
    route({ method: 'GET', path: '/v1/groups', needs: 'admin', handle: () => ({ groups: groups.list() }) }),
    route({
      method: 'GET',
      path: '/v1/groups/:name',
      needs: 'admin',
      handle: ({ params }) => groups.get(nameIn(params)),
    }),
    route({
      method: 'PUT',
      path: '/v1/groups/:name',
      needs: 'admin',
      // What GET gave can be sent back.
      body: groupSchema.extend({ name: z.unknown().optional(), members: z.unknown().optional() }),
      handle({ principal, params, body: { members: _, ...definition } }) {
        definition.rules.forEach(checkRule);
        return groups.put(principal, { ...definition, name: nameIn(params) });
      },
    }),
    route({
      method: 'DELETE',
      path: '/v1/groups/:name',
      needs: 'admin',
      handle: ({ principal, params }) => groups.delete(principal, nameIn(params)),
    }),
  ];
}

export function approvalRoutes(deciders: Deciders): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/approvals',
      needs: 'identified',
      handle: ({ principal }) => deciders.list(principal),
    }),
    route({
      method: 'GET',
      path: '/v1/approvals/:id',
      needs: 'identified',
      handle: ({ principal, params }) => deciders.get(principal, params.id),
    }),
    route({
      method: 'POST',
      path: '/v1/approvals/:id',
      needs: 'identified',
      body: z.strictObject({ decision: z.enum(['approve', 'deny']) }),
      handle: ({ principal, params, body }) => deciders.decide(principal, params.id, body.decision),
    }),
  ];
}

/** A rule that can never match would look like protection and give none. */
function checkRule({ tool = [], path = [], access, category }: Rule, index: number): void {
  const known = TOOLS.map(({ name }) => name);
  const refuse = (problem: string): never => {
    throw new BerthError('invalid_input', `rules.${index}: ${problem}`);
  };
  for (const pattern of tool) {
    // A connector's rule may well come before the connector.
    if (!connectorOf(pattern) && !known.some((name) => namesTool(pattern, name)))
      refuse(`no tool is ${pattern} (${suggest(pattern, known)})`);
  }
  for (const pattern of path) {
    if (/^\*(?!\*)/.test(pattern))
      refuse(`write **/${pattern} for any folder, or ~/${pattern} for the top of the home`);
    try {
      pathTest(pattern);
    } catch {
      refuse(`${JSON.stringify(pattern)} is not a pattern such as shared/Taxes or **/*.pem`);
    }
  }
  if (category && access) refuse('access is for the file tools and category for commands; write two rules');
}

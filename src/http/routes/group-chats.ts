import { z } from 'zod';
import type { Apps } from '../../accounts/apps.ts';
import type { GroupAccounts } from '../../accounts/group-accounts.ts';
import { senderSchema } from '../../accounts/writers.ts';
import { LIMITS } from '../../core/limits.ts';
import { can } from '../../policy/capabilities.ts';
import { type Route, route } from '../route.ts';

const ofApp = z.strictObject({ app: z.string().max(255).optional() });

export function groupChatRoutes(apps: Apps, groups: GroupAccounts): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/group-chats',
      needs: 'app.manage',
      query: ofApp,
      handle({ principal, query: { app } }) {
        const names =
          app === undefined && can(principal, 'admin') ? apps.names() : [apps.meantBy(principal, app)];
        return { group_chats: names.flatMap((name) => groups.list(name)) };
      },
    }),
    route({
      method: 'PUT',
      path: '/v1/group-chats/:id/writers',
      needs: 'app.manage',
      query: ofApp,
      body: z.strictObject({ writers: z.array(senderSchema).min(1).max(LIMITS.writersPerGroupChat) }),
      handle: ({ principal, params, query, body }) =>
        groups.setWriters(principal, apps.meantBy(principal, query.app), params.id, body.writers),
    }),
    route({
      method: 'DELETE',
      path: '/v1/group-chats/:id',
      needs: 'app.manage',
      endsAccess: true,
      query: ofApp,
      handle: ({ principal, params, query }) =>
        groups.delete(principal, apps.meantBy(principal, query.app), params.id),
    }),
  ];
}

import { z } from 'zod';
import type { Accounts } from '../../accounts/accounts.ts';
import type { GroupChoice } from '../../accounts/group-choice.ts';
import { hashPassword, passwordSchema } from '../../accounts/passwords.ts';
import type { Users } from '../../accounts/users.ts';
import { LIMITS } from '../../core/limits.ts';
import { usernameSchema } from '../../core/names.ts';
import { ROLES } from '../../core/roles.ts';
import { userOf } from '../../policy/capabilities.ts';
import { groupNameSchema } from '../../policy/group.ts';
import { type Route, route } from '../route.ts';

const newUser = z.strictObject({
  username: usernameSchema,
  password: passwordSchema.optional(),
  role: z.enum(ROLES).default('operator'),
  group: groupNameSchema.optional(),
});

export type NewUser = z.input<typeof newUser>;

export function userRoutes(users: Users, accounts: Accounts, choice: GroupChoice): Route[] {
  return [
    route({
      method: 'GET',
      path: '/v1/me',
      needs: 'identified',
      handle: ({ principal: { user = null, scopes, acting, signedIn = false } }) => ({
        user,
        scopes,
        acting,
        signed_in: signedIn,
        has_password: user !== null && users.passwordHash(user.id) !== undefined,
        allowed_groups: user ? choice.of(user) : [],
      }),
    }),
    route({
      method: 'PUT',
      path: '/v1/me/group',
      needs: 'group.switch',
      endsAccess: true,
      body: z.strictObject({ group: groupNameSchema }),
      handle: ({ principal, body }) => choice.switch(principal, body.group),
    }),
    route({
      method: 'GET',
      path: '/v1/people',
      needs: 'account.read',
      handle: ({ principal }) => ({ usernames: users.household(userOf(principal)) }),
    }),
    route({
      method: 'GET',
      path: '/v1/users',
      needs: 'admin',
      handle: () => ({ users: users.listWithMakers() }),
    }),
    route({
      method: 'POST',
      path: '/v1/users',
      needs: 'admin',
      body: newUser,
      status: 201,
      async handle({ principal, body: { password, ...account }, signal }) {
        const passwordHash = password && (await hashPassword(password));
        signal.throwIfAborted();
        return accounts.create({ ...account, passwordHash }, principal);
      },
    }),
    route({
      method: 'GET',
      path: '/v1/users/:username',
      needs: 'admin',
      handle: ({ params }) => accounts.get(params.username),
    }),
    route({
      method: 'PATCH',
      path: '/v1/users/:username',
      needs: 'admin',
      endsAccess: true,
      body: z
        .strictObject({
          username: usernameSchema,
          role: z.enum(ROLES),
          group: groupNameSchema,
          allowed_groups: z.array(groupNameSchema).max(LIMITS.allowedGroups),
          active: z.boolean(),
        })
        .partial(),
      handle: ({ principal, params, body }) => accounts.update(params.username, body, principal),
    }),
    route({
      method: 'DELETE',
      path: '/v1/users/:username',
      needs: 'admin',
      endsAccess: true,
      handle: ({ principal, params }) => accounts.delete(params.username, principal),
    }),
  ];
}

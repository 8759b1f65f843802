export const ROLES = ['viewer', 'operator', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** An app never makes an admin. */
export const APP_ROLES = ['viewer', 'operator'] as const;

export const SCOPES = ['admin', 'act_for_users', 'act_for_any_user', 'approve', 'metrics'] as const;
export type Scope = (typeof SCOPES)[number];

import type { Role, Scope } from '../core/roles.ts';

export interface User {
  id: string;
  username: string;
  role: Role;
  /** The name of their security group. */
  group: string;
  active: boolean;
  created_at: string;
  /** Its app's id for it, if the account is a group chat's and no person's. */
  group_chat?: string;
}

/** Who is calling. */
export interface Principal {
  /** Whose namespace the call is in. A service's key has none until it names someone. */
  user: User | undefined;
  scopes: readonly Scope[];
  /** True when the key is not the user's own, and acts for them through a header. */
  acting: boolean;
  /** True for the key in the data folder, which only somebody on the box itself can read. */
  onBox?: boolean;
  /** True for a person in a browser, known by their cookie. */
  signedIn?: boolean;
  /** True for a sign-in that an app's link began, which the app itself may hold. */
  byAppLink?: boolean;
  /** In a group chat's turn, the id of the writer who began it. */
  writer?: string;
  /** Set for a caller who may only read, to the refusal of all else. They are offered the same tools. */
  onlyReads?: string;
  /** The key's app, unless it acts for somebody. */
  app?: string;
  /** For an app that has named no account: a stand-in with the role and group of its next one. */
  newcomer?: User;
  /** The key or the sign-in that the request came with. */
  credential?: { id: string; expiresAt: string | null };
}

import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { usernameSchema } from '../core/names.ts';

/** Who an app says that its user is. Only the id tells people apart. */
export interface AppIdentity {
  id: string;
  name?: string;
  email?: string;
}

const STEM_LENGTH = 24;

const NOBODY = /^(undefined|null|None|system|\[object Object\]|)$/;
/** Also within other text, or mistyped: `chat-{{USER_ID}}`, `{USER_ID}`, `$USER_ID`. A GUID in braces is an id. */
const PLACEHOLDER = /\{\{|\}\}|\$\{|^[{<$%][a-z_. -]*user[a-z_. -]*[}>%]?$/i;

/** Everybody for whom an app sent such a thing would share one home. Open WebUI calls itself `system`. */
export function isUnfilled(externalId: string): boolean {
  return NOBODY.test(externalId) || PLACEHOLDER.test(externalId);
}

export function requireUsableId(externalId: string): void {
  if (externalId.length <= LIMITS.appUserIdLength && !isUnfilled(externalId)) return;
  throw new BerthError(
    'invalid_input',
    `X-User-Id must be the app's own id for the user, of 1 to ${LIMITS.appUserIdLength} characters. ` +
      'If it is "system", or a placeholder such as {{USER_ID}}, the app did not fill it in.',
  );
}

/** The readable start of a username, from the best that the app has told. */
export function usernameStem(app: string, { id, name = '', email = '' }: AppIdentity): string {
  const isOpaque = /^[\da-f-]{20,}$/i.test(id);
  const fromId = isOpaque ? `${slug(app).slice(0, STEM_LENGTH - 7)}-${id.slice(0, 6)}` : id;
  const stems = [name, email, fromId].map((text) => slug(text.split('@')[0] ?? ''));
  return stems.find((stem) => usernameSchema.safeParse(stem).success) ?? 'user';
}

function slug(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9._]+/g, '-')
    .slice(0, STEM_LENGTH)
    .replace(/^[._-]+|[._-]+$/g, '');
}

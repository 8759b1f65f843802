import { api } from './api.js';
import { linkedApps } from './apps.js';
import { byId, element, fill, on, onSubmit, requireSignIn, row, when } from './page.js';

/** @typedef {{ id: string, name: string, address: string, created_at: string, expires_at: string }} Device */

export async function account() {
  const { user, has_password } = await requireSignIn();
  byId('who').textContent = user.username;
  byId('role').textContent = user.role;
  byId('password-section').hidden = !has_password;
  byId('account').hidden = false;

  on(byId('sign-out-everywhere'), 'click', async () => {
    await api('DELETE', '/sign-ins');
    location.assign('/sign-in');
  });
  onSubmit('change-password', async (fields) => {
    await api('PUT', '/me/password', fields);
    await showSignIns();
    return 'Changed. Your other devices are signed out.';
  });
  await Promise.all([
    showSignIns(),
    showKeys(user),
    linkedApps(),
    showEvents(user),
    user.role === 'admin' && administer(),
  ]);
}

async function administer() {
  byId('admin').hidden = false;
  onSubmit('invite', async (fields) => {
    /** @type {{ link: string }} */
    const { link } = await api('POST', '/invites', fields);
    byId('invited').hidden = false;
    const field = /** @type {HTMLInputElement} */ (byId('link'));
    field.value = link;
    field.select();
    await showInvites();
  });
  onSubmit('pairing', async (fields) => {
    /** @type {Device & { username: string }} */
    const { name, username } = await api('POST', '/pairings/approve', {
      ...fields,
      username: fields.username.trim(),
    });
    await showPairings();
    return `${name} is now signed in as ${username}.`;
  });
  await Promise.all([showGroups(), showInvites(), showPairings()]);
}

async function showGroups() {
  /** @type {{ groups: { name: string }[] }} */
  const { groups } = await api('GET', '/groups');
  byId('group').append(
    ...groups.map(({ name }) => element('option', { defaultSelected: name === 'default' }, name)),
  );
}

async function showInvites() {
  /** @type {{ invites: { id: string, note: string | null, role: string, group: string, expires_at: string }[] }} */
  const { invites } = await api('GET', '/invites');
  const rows = invites.map(({ id, note, role, group, expires_at }) =>
    row(
      note ?? 'An invite',
      `${role} · ${group} · until ${when(expires_at)}`,
      remover('Revoke', `/invites/${id}`, showInvites),
    ),
  );
  fill('invites', rows, 'No invite is open.');
}

async function showPairings() {
  /** @type {{ pairings: (Device & { username: string })[] }} */
  const { pairings } = await api('GET', '/pairings');
  const rows = pairings.map(({ id, name, username, address }) =>
    row(name, `Asks to be ${username} · ${address}`, remover('Deny', `/pairings/${id}`, showPairings)),
  );
  fill('pairings', rows, 'No device is waiting.');
}

async function showSignIns() {
  /** @type {{ sign_ins: (Device & { kind: string, current: boolean })[] }} */
  const { sign_ins } = await api('GET', '/sign-ins');
  const rows = sign_ins.map(({ id, name, kind, address, created_at, current }) =>
    row(
      current ? `${name} (this one)` : name,
      `${kind === 'device' ? 'Paired' : 'Signed in'} ${when(created_at)} · ${address}`,
      remover('End', `/sign-ins/${id}`, showSignIns),
    ),
  );
  fill('sign-ins', rows, 'Nowhere.');
}

/** @param {{ username: string, role: string }} me */
async function showKeys(me) {
  /** @type {{ keys: { id: string, name: string, user: string | null, made_by: string, expires_at: string | null }[] }} */
  const { keys } = await api('GET', '/me/keys');
  const rows = keys.map(({ id, name, user, made_by, expires_at }) => {
    const own = user === me.username;
    const facts = [
      own ? 'Your key' : 'Can act for you',
      `made by ${made_by}`,
      expires_at && `until ${when(expires_at)}`,
    ];
    const revoke =
      own || me.role === 'admin'
        ? remover('Revoke', `/keys/${id}`, () => showKeys(me), `Revoke ${name}? What uses it stops working.`)
        : undefined;
    return row(name, facts.filter(Boolean).join(' · '), revoke);
  });
  fill('keys', rows, 'There are none.');
}

/** @param {{ username: string }} me */
async function showEvents({ username }) {
  /** @type {{ entries: { at: string, event: string, actor: string | null, subject: string | null, details: { name?: string } }[] }} */
  const { entries } = await api('GET', `/audit?limit=20&user=${username}`);
  const rows = entries.map(({ at, event, actor, subject, details }) => {
    const what = event
      .replace('security.', '')
      .replaceAll('_', ' ')
      .replace(/^./, (first) => first.toUpperCase());
    const facts = [
      when(at),
      actor && actor !== username && `by ${actor}`,
      subject && subject !== username && `for ${subject}`,
    ];
    return row(details.name ? `${what}: ${details.name}` : what, facts.filter(Boolean).join(' · '));
  });
  fill('events', rows, 'Nothing yet.');
}

/**
 * @param {string} words
 * @param {string} path
 * @param {() => Promise<void>} refresh
 * @param {string} [question]
 * @returns {[string, () => Promise<void>]}
 */
function remover(words, path, refresh, question) {
  return [
    words,
    async () => {
      if (question && !confirm(question)) return;
      await api('DELETE', path);
      await refresh();
    },
  ];
}

import { api, Refusal } from './api.js';
import { byId, onSubmit, report, when } from './page.js';

/** @typedef {{ username: string, code: string, token: string, expires_at: string }} Pairing */

const POLL_MS = 2000;

export function signIn() {
  byId('pair').setAttribute('href', `/pair${location.search}`);
  onSubmit('form', async (fields) => {
    await api('POST', '/sign-in', fields);
    await goOn();
  });
}

/** The first run and an invite. */
export async function join() {
  addEventListener('hashchange', () => location.reload());
  const token = location.hash.slice(1);
  /** @type {{ role: string }} */
  const { role } = await api('POST', '/invites/check', { token });
  byId('role').textContent = role;
  byId('form').hidden = false;
  onSubmit('form', async (fields) => {
    await api('POST', '/invites/accept', { ...fields, token });
    await goOn();
  });
}

/** An app's link. It waits for a click, so that a chat's preview of the link does not use it up. */
export function enter() {
  onSubmit('form', async () => {
    await api('POST', '/sign-in/link', { token: location.hash.slice(1) });
    await goOn();
  });
}

export function pair() {
  onSubmit('form', async (fields) => {
    /** @type {Omit<Pairing, 'username'>} */
    const asked = await api('POST', '/pairings', fields);
    waitForAdmin({ ...asked, username: fields.username }).catch(report);
  });
  byId('restart').addEventListener('click', () => {
    sessionStorage.removeItem('pairing');
    location.reload();
  });
  // So that a reload does not use up another of the account's few codes.
  const kept = sessionStorage.getItem('pairing');
  return kept && waitForAdmin(JSON.parse(kept));
}

/** @param {Pairing} pairing */
async function waitForAdmin(pairing) {
  sessionStorage.setItem('pairing', JSON.stringify(pairing));
  byId('who').textContent = pairing.username;
  byId('code').textContent = pairing.code.replace(/.{4}/, '$&-');
  byId('until').textContent = when(pairing.expires_at);
  byId('problem').textContent = '';
  byId('form').hidden = true;
  byId('waiting').hidden = false;
  byId('waiting').focus();
  try {
    while (!(await isPaired(pairing.token))) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    await goOn();
  } catch (error) {
    byId('form').hidden = false;
    byId('waiting').hidden = true;
    throw error;
  } finally {
    sessionStorage.removeItem('pairing');
  }
}

/** @param {string} token */
async function isPaired(token) {
  try {
    /** @type {{ state: string }} */
    const { state } = await api('POST', '/pairings/claim', { token });
    return state === 'paired';
  } catch (error) {
    if (error instanceof Refusal && ['unreachable', 'rate_limited'].includes(error.code)) return false;
    throw error;
  }
}

/** Back to the page that asked for the sign-in, and never to another site. */
async function goOn() {
  await api('GET', '/me').catch(() => {
    throw new Error('The browser did not keep the sign-in. Allow cookies for this site, then sign in.');
  });
  const next = new URLSearchParams(location.search).get('next') ?? '';
  location.replace(/^(\/[\w-]+)+$/.test(next) ? next : '/');
}

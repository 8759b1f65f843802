import { api } from './api.js';
import { byId, element, fill, onSubmit, row, when } from './page.js';

/** @typedef {{ apps: string[], links: { app: string, id: string, linked_at: string }[] }} MyApps */

export async function linkedApps() {
  const apps = await showLinks();
  byId('apps').hidden = apps.length === 0;
  byId('app').append(...apps.map((name) => element('option', { value: name }, name)));
  onSubmit('link-app', async ({ app }) => {
    /** @type {{ code: string, expires_at: string }} */
    const { code, expires_at } = await api('POST', `/me/apps/${encodeURIComponent(app)}/code`);
    return `Your code for ${app} is ${code}. It works once, until ${when(expires_at)}.`;
  });
}

/** @returns {Promise<string[]>} The apps that there are. */
async function showLinks() {
  /** @type {MyApps} */
  const { apps, links } = await api('GET', '/me/apps');
  const rows = links.map(({ app, id, linked_at }) =>
    row(app, `As ${id} · since ${when(linked_at)}`, [
      'Unlink',
      async () => {
        await api('DELETE', `/me/apps/${encodeURIComponent(app)}/links/${encodeURIComponent(id)}`);
        await showLinks();
      },
    ]),
  );
  fill('app-links', rows, 'None is linked.');
  return apps;
}

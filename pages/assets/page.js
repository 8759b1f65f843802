import { api, Refusal } from './api.js';

/** @typedef {{ user: { username: string, role: string }, has_password: boolean }} Me */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Strings become text, and never markup.
 * @param {string} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} time */
export function when(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

/**
 * Shows the menu to somebody who is signed in. For anybody else it throws, and `report` sends them to sign in.
 * @returns {Promise<Me>}
 */
export async function requireSignIn() {
  /** @type {Me} */
  const me = await api('GET', '/me');
  byId('menu').hidden = false;
  on(byId('sign-out'), 'click', async () => {
    await api('POST', '/sign-out');
    location.assign('/sign-in');
  });
  return me;
}

/**
 * @param {unknown} error
 * @param {HTMLElement} place
 */
export function report(error, place = byId('problem')) {
  if (error instanceof Refusal && error.code === 'unauthenticated' && location.pathname !== '/sign-in') {
    location.replace(
      location.pathname === '/' ? '/sign-in' : `/sign-in?next=${encodeURIComponent(location.pathname)}`,
    );
    return;
  }
  place.className = 'problem';
  place.textContent = error instanceof Error ? error.message : String(error);
  place.scrollIntoView({ block: 'nearest' });
}

/**
 * Runs one action at a time, and shows its words or its error: at the end of a form, or else of the page.
 * @param {HTMLElement} target
 * @param {'click' | 'submit'} type
 * @param {() => Promise<unknown>} action
 */
export function on(target, type, action) {
  const place = type === 'submit' ? target.appendChild(element('p', { role: 'alert' })) : byId('problem');
  target.addEventListener(type, async (event) => {
    event.preventDefault();
    if (target.ariaBusy === 'true') return;
    target.ariaBusy = 'true';
    place.textContent = '';
    try {
      const words = await action();
      if (typeof words === 'string') Object.assign(place, { className: '', textContent: words });
    } catch (error) {
      report(error, place);
    } finally {
      target.ariaBusy = 'false';
    }
  });
}

/**
 * The action gets the fields that are filled in.
 * @param {string} id
 * @param {(fields: Record<string, string>) => Promise<unknown>} action
 */
export function onSubmit(id, action) {
  const form = /** @type {HTMLFormElement} */ (byId(id));
  on(form, 'submit', async () => {
    const filled = [...new FormData(form)].filter(([, value]) => value !== '');
    const { repeated, ...fields } = Object.fromEntries(filled.map(([name, value]) => [name, String(value)]));
    if (repeated !== undefined && repeated !== fields.password) throw new Error('The two passwords differ.');
    const words = await action(fields);
    form.reset();
    return words;
  });
}

/**
 * @param {string} title
 * @param {string} detail
 * @param {[string, () => Promise<unknown>]} [button]
 */
export function row(title, detail, button) {
  const item = element('li', {}, element('div', {}, element('bdi', {}, title), element('small', {}, detail)));
  if (button) {
    const [words, action] = button;
    const properties = { type: 'button', className: 'plain', ariaLabel: `${words}: ${title}` };
    on(item.appendChild(element('button', properties, words)), 'click', action);
  }
  return item;
}

/**
 * @param {string} id
 * @param {HTMLElement[]} rows
 * @param {string} whenEmpty
 */
export function fill(id, rows, whenEmpty) {
  byId(id).replaceChildren(...(rows.length > 0 ? rows : [element('li', { className: 'quiet' }, whenEmpty)]));
}

import { api } from './api.js';
import { byId, element, fill, on, requireSignIn, when } from './page.js';
import { pieces } from './visible.js';

/**
 * @typedef {object} Approval
 * @property {string} id
 * @property {string} user
 * @property {string} tool
 * @property {Record<string, unknown>} arguments
 * @property {string[]} targets
 * @property {string[]} reasons
 * @property {string} surface
 * @property {string} agent
 * @property {string} state
 * @property {boolean} can_decide
 * @property {string | null} decided_by
 * @property {string} created_at
 * @property {string} expires_at
 */

/** These arguments hold prose, which may run from right to left. */
const PROSE = ['content', 'old', 'new'];

export async function approvals() {
  await requireSignIn();
  /** @type {{ approvals: Approval[] }} */
  const { approvals } = await api('GET', '/approvals');
  const rows = approvals.map((approval) => {
    const link = element('a', { href: `/approvals/${approval.id}` }, `${approval.user}: ${approval.tool}`);
    const detail = element(
      'small',
      {},
      visibly(`${approval.reasons.join('; ')} · ${when(approval.created_at)}`),
    );
    return element('li', {}, element('div', {}, link, detail, element('small', {}, stateOf(approval))));
  });
  fill('approvals', rows, 'Nothing is waiting.');
}

export async function approval() {
  await requireSignIn();
  /** @type {Approval} */
  const request = await api('GET', location.pathname);
  showRequest(request);
  showState(request);
  for (const decision of ['approve', 'deny']) {
    on(byId(decision), 'click', async () => showState(await api('POST', location.pathname, { decision })));
  }
}

/** @param {Approval} request */
function showRequest({ user, agent, tool, surface, created_at, reasons, targets, arguments: given }) {
  byId('summary').append(
    'An agent of ',
    element('b', {}, user),
    ' wants to use ',
    element('b', {}, tool),
    '.',
    element(
      'small',
      {},
      'Agent: ',
      element('bdi', {}, visibly(agent)),
      ` · over ${surface} · ${when(created_at)}`,
    ),
  );
  for (const reason of reasons) byId('reasons').append(element('li', {}, visibly(reason)));
  for (const target of targets) {
    byId('targets').append(element('li', {}, element('code', { className: 'in-order' }, visibly(target))));
  }
  byId('touches').hidden = targets.length === 0;
  for (const [name, value] of Object.entries(given)) {
    const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
    const block = element('pre', { className: PROSE.includes(name) ? '' : 'in-order' }, visibly(text));
    byId('arguments').append(
      element('dt', {}, visibly(name)),
      element('dd', {}, block, element('small', {}, sizeOf(value))),
    );
  }
  byId('marked').hidden = !document.querySelector('mark');
  byId('request').hidden = false;
}

/** @param {Approval} request */
function showState(request) {
  byId('state').textContent = stateOf(request);
  byId('decide').hidden = !(request.state === 'pending' && request.can_decide);
}

/** @param {Approval} request */
function stateOf({ state, can_decide, decided_by, expires_at }) {
  /** @type {Record<string, string>} */
  const words = {
    pending: `Waiting for ${can_decide ? 'you' : 'an approver'}, until ${when(expires_at)}.`,
    approved: `Approved by ${decided_by}. Tell the agent to try again: it may do this once, until ${when(expires_at)}.`,
    denied: `Denied by ${decided_by}.`,
    used: `Approved by ${decided_by}, and used.`,
    expired: 'This has expired. The agent can ask again.',
  };
  return words[state] ?? state;
}

/**
 * So that blank lines and spaces cannot hide how much there is.
 * @param {unknown} value
 */
function sizeOf(value) {
  if (typeof value !== 'string') return 'As JSON';
  return `Characters: ${[...value].length} · Lines: ${value.split('\n').length}`;
}

/** @param {string} text */
function visibly(text) {
  const fragment = document.createDocumentFragment();
  for (const { shown, marked } of pieces(text)) fragment.append(marked ? element('mark', {}, shown) : shown);
  return fragment;
}

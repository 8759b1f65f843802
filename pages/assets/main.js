import { account } from './account.js';
import { approval, approvals } from './approvals.js';
import { report } from './page.js';
import { enter, join, pair, signIn } from './ways-in.js';

/** @type {Record<string, () => unknown>} */
const PAGES = { account, approval, approvals, enter, join, pair, signIn };

const heading = document.querySelector('h1');
document.title = `${heading?.textContent} · Berth`;
try {
  await PAGES[heading?.dataset.page ?? '']();
} catch (error) {
  report(error);
}

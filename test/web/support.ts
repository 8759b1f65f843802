import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { type Berth, Member } from '../support/berth.ts';
import { PASSWORD } from '../support/browser.ts';

export const PHONE = { width: 390, height: 844 };
export const DESKTOP = { width: 1440, height: 900 };

const QUIET = [
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-quic',
  '--disable-gpu',
];

/** `whole` is for what the headless shell lacks, such as a verdict on whether an app can be installed. */
export async function launch({ whole = false } = {}): Promise<Browser> {
  const executablePath = join(import.meta.dirname, 'chromium');
  const env = whole ? { ...process.env, CHROMIUM: process.env.CHROMIUM || 'chromium' } : process.env;
  return chromium.launch({ executablePath, args: QUIET, env });
}

export async function addPerson(berth: Berth, username: string, more = {}): Promise<Member> {
  const { id } = await berth.admin.users.create({ username, password: PASSWORD, ...more });
  return new Member(berth, username, id);
}

/**
 * One Chromium for a whole file. It gives a way to open a path, signed in as somebody or as nobody. The test
 * fails if that page throws, breaks its content security policy or asks another host for anything.
 */
export function sharedChromium(berth: Berth, kind: { whole?: boolean } = {}) {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launch(kind);
  });
  afterAll(() => browser?.close());

  return async function open(
    who: Pick<Member, 'name'> | undefined,
    path: string,
    options: BrowserContextOptions = {},
  ) {
    const context = await browser.newContext({
      baseURL: berth.url,
      viewport: DESKTOP,
      locale: 'en-GB',
      ...options,
    });
    context.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 60_000));
    const faults: string[] = [];
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    const page = await context.newPage();
    page.on('pageerror', (error) => faults.push(String(error.stack)));
    page.on('console', (message) => {
      const own = !message.location().url.includes('/v1/');
      if (own && /Content Security Policy|Trusted(HTML|Script)/.test(message.text()))
        faults.push(message.text());
    });
    // Not by routing, which would turn the cache off. The browser resolves no name, so none gets out.
    context.on('request', (request) => {
      const { protocol, hostname } = new URL(request.url());
      if (/^https?:$/.test(protocol) && hostname !== '127.0.0.1')
        faults.push(`A request to ${request.url()}`);
    });
    if (who) {
      const data = { username: who.name, password: PASSWORD };
      const reply = await context.request.post('/v1/sign-in', { data, headers: { origin: berth.url } });
      expect(reply.status()).toBe(200);
    }
    await page.goto(path);
    return page;
  };
}

export const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true });
export const link = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('link', { name, exact: true });
export const field = (within: Page | Locator, label: string | RegExp) =>
  within.getByLabel(label, { exact: true });

/** Picks an item from the three dots of a row. */
export async function act(page: Page, name: string, item: string): Promise<void> {
  await button(page, `Actions for ${name}`).click();
  await page.getByRole('menuitem', { name: item, exact: true }).click();
}

/**
 * What is on screen must have no serious fault by axe, and fit a phone. With SCREENSHOTS set to a folder, it is
 * also saved there at both widths, and checked in the dark.
 */
export async function inspect(page: Page, name: string): Promise<void> {
  await page.waitForFunction(() => !document.querySelector('[aria-busy="true"]'));
  expect(await seriousFaults(page), name).toEqual([]);
  const size = page.viewportSize();
  const folder = process.env.SCREENSHOTS;
  if (folder) {
    mkdirSync(folder, { recursive: true });
    await page.screenshot({ path: join(folder, `${name}-${size.width}.png`) });
    await page.emulateMedia({ colorScheme: 'dark' });
  }
  await page.setViewportSize(PHONE);
  const spill = () =>
    Math.max(
      ...[...document.querySelectorAll('html, main')].map((each) => each.scrollWidth - each.clientWidth),
    );
  await expect
    .poll(() => page.evaluate(spill), { message: `${name} is wider than a phone`, timeout: 10_000 })
    .toBe(0);
  if (folder) {
    await page.screenshot({ path: join(folder, `${name}-${PHONE.width}.png`) });
    expect(await seriousFaults(page), `${name}, dark`).toEqual([]);
    await page.emulateMedia({ colorScheme: 'light' });
  }
  await page.setViewportSize(size);
}

async function seriousFaults(page: Page): Promise<string[]> {
  if (!(await page.evaluate('window.axe !== undefined'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    window.axe.run({ resultTypes: ['violations'], iframes: false, preload: false }),
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });

async function answer(request) {
  const response = await request;
  const { error } = await response.json();
  return `${response.status} ${error.code}: ${error.message}`;
}

test('the health routes need no key, and no address is trusted for the rest', async () => {
  expect((await fetch(`${berth.url}/healthz`)).status).toBe(200);
  expect((await fetch(`${berth.url}/readyz`)).status).toBe(200);
  expect(await answer(fetch(`${berth.url}/v1/users`))).toMatch(/^401 unauthenticated: .*Bearer/);
  const headers = { authorization: `Bearer berth_${'0'.repeat(32)}` };
  expect(await answer(berth.fetch('GET', '/v1/users', { headers }))).toMatch(/^401 unauthenticated/);
});

test.each([
  ['no body', undefined, /^400 invalid_input: username: required/],
  ['broken JSON', '{"username":', /^400 invalid_input: .*not valid JSON/],
  ['a list', '[]', /^400 invalid_input: expected object/],
  ['a mistyped key', '{"username":"a","rolle":"admin"}', /^400 .*rolle.*did you mean "role"/],
  ['another encoding', Buffer.from('{"username":"é"}', 'latin1'), /^400 .*UTF-8/],
  ['too much', `"${'x'.repeat(2 ** 20)}"`, /^413 too_large/],
  ['too many values', `[${'0,'.repeat(100_000)}0]`, /^413 too_large: .*100000 values/],
  ['too many levels', '['.repeat(101), /^413 too_large: .*100 levels/],
  ['brackets in a text', JSON.stringify({ username: `\\"${'['.repeat(101)}` }), /^400 .*username: use/],
  [
    'too much, of unknown length',
    Readable.from(Array(20).fill(Buffer.alloc(2 ** 16, ' '))),
    /^413 too_large/,
  ],
])('%s is refused with its cause', async (_, body, expected) => {
  expect(await answer(berth.fetch('POST', '/v1/users', { body }))).toMatch(expected);
});

test('a body with a BOM works like a clean one', async () => {
  expect((await berth.fetch('POST', '/v1/users', { body: '\ufeff{"username":"bom"}' })).status).toBe(201);
});

test('an unknown route, user or tool is a 404 in the same format', async () => {
  const headers = { 'x-berth-user': (await berth.addUser()).name };
  expect(await answer(berth.fetch('GET', '/v2/nothing'))).toMatch(/^404 not_found/);
  expect(await answer(berth.fetch('DELETE', '/v1/users/nobody'))).toMatch(/^404 not_found: .*"nobody"/);
  expect(await answer(berth.fetch('POST', '/v1/tools/execute_cdm', { headers }))).toMatch(
    /^404 .*did you mean "execute_cmd"/,
  );
});

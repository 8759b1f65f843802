import { expect, test } from 'vitest';
import { BerthError } from '../../../src/core/errors.ts';
import { search } from '../../../src/files/search/search.ts';
import { filesOver } from '../../support/notes.ts';

const QUERY = { ignoreCase: false, literal: false, context: 0, limit: 100, includeIgnored: false };
const memory = {
  'people/anna.md': 'Anna\nlives in Città\nlikes tea\nand (green) cake\nnot coffee\n',
  'index.md': 'Tea: see people\r\n',
  'long.txt': `${'a'.repeat(100_000)} needle ${'b'.repeat(1000)}`,
};
const untouched = { call: () => expect.unreachable('The container was woken.') };

async function grep(path, query, computer = untouched, home = {}) {
  const found = await search(filesOver({ memory, home }), computer, path, { ...QUERY, ...query });
  const rows = found.rows.map(({ path, line, text, isMatch }) =>
    [path, line, text].join(isMatch ? ':' : '-'),
  );
  return { ...found, rows: rows.map((row) => row.replace('user-memory/', '')) };
}

test.each([
  [{ pattern: 'tea' }, ['people/anna.md:3:likes tea']],
  [{ pattern: 'tea', ignoreCase: true, glob: 'index.*' }, ['index.md:1:Tea: see people']],
  [{ pattern: 'people$' }, ['index.md:1:Tea: see people']],
  [{ pattern: '(green)', literal: true }, ['people/anna.md:4:and (green) cake']],
  [{ pattern: 'in \\w{5}$' }, ['people/anna.md:2:lives in Città']],
  [{ pattern: 'in [\\w-]+$' }, ['people/anna.md:2:lives in Città']],
  [{ pattern: 'Citta\u0300$' }, ['people/anna.md:2:lives in Città']],
  [{ pattern: 'Citt[àè]' }, ['people/anna.md:2:lives in Città']],
  [{ pattern: '^(a+)+$' }, []],
  [
    { pattern: 'Anna|cake', context: 1 },
    [':1:Anna', '-2-lives in Città', '-3-likes tea', ':4:and (green) cake', '-5-not coffee'].map(
      (row) => `people/anna.md${row}`,
    ),
  ],
])('memory is searched with no container: %j', async (query, rows) => {
  expect(await grep('user-memory', query)).toEqual({ rows, truncated: false, notices: [] });
});

test('a long line is cut around its match', async () => {
  expect((await grep('user-memory/long.txt', { pattern: 'needle' })).rows).toEqual([
    expect.stringMatching(/^long.txt:1:…a{99} needle b{293}…$/),
  ]);
});

test('a limit drops the lines that led up to the match past it', async () => {
  expect(await grep('user-memory', { pattern: 'Anna|coffee', context: 1, limit: 1 })).toMatchObject({
    rows: ['people/anna.md:1:Anna', 'people/anna.md-2-lives in Città'],
    truncated: true,
  });
});

test('with the engine down, the home and the memory in it are still searched', async () => {
  const down = { call: () => Promise.reject(new BerthError('engine_unavailable', 'down')) };
  const home = { 'list.txt': 'buy tea', 'node_modules/x.js': 'tea' };
  expect(await grep('~', { pattern: 'tea' }, down, home)).toMatchObject({
    rows: ['list.txt:1:buy tea', 'people/anna.md:3:likes tea'],
    notices: [expect.stringContaining('not available')],
  });
});

test('a search of the home takes memory from the daemon, and only rows within the home from the guest', async () => {
  const row = (path) => `${JSON.stringify({ is: 'match', path, line: 1, text: 'tea' })}\n`;
  const guest = {
    runaways: [],
    upkeep: {},
    noteReport() {},
    async call({ op }, { onOutput }) {
      if (op !== 'run') return {};
      await onOutput(
        'stdout',
        Buffer.from(['/root/a', '/etc/b', '/root/user-memory/README.md'].map(row).join('')),
      );
      const quiet = { head: '' };
      const status = { running: false, exit_code: 0, timed_out: false, out_of_memory: false };
      return { ...status, stdout: quiet, stderr: quiet, runaways: [] };
    },
  };
  expect((await grep('~', { pattern: 'tea' }, guest)).rows).toEqual([
    'a:1:tea',
    'people/anna.md:3:likes tea',
  ]);
});

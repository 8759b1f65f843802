import { beforeAll, expect, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { ownBerth, refusal, sharedBerth } from '../support/fixtures.ts';
import { ODD_NAMES, SAVED_AS } from '../support/texts.ts';

const berth = sharedBerth({ offline: true });
let user: Member;
beforeAll(async () => {
  user = await berth.addUser();
});

const grep = (pattern, path, more = {}) => user.client.tools.call('grep_files', { pattern, path, ...more });
const paths = async (...args) => (await grep(...args)).data.matches.map(({ path }) => path);
const put = (path, bytes) => user.client.files.upload(path, bytes);

test('options narrow a search, and context is kept apart from matches', async () => {
  await put('plain/a.md', 'before\nBuy tea (green)\nafter\n');
  await put('plain/deep/b.TXT', 'tea\n');
  expect(await grep('(green)', 'plain', { literal: true, context: 1 })).toMatchObject({
    text: 'plain/a.md-1-before\nplain/a.md:2:Buy tea (green)\nplain/a.md-3-after',
    data: { matches: [{ path: 'plain/a.md', line: 2, text: 'Buy tea (green)' }], truncated: false },
  });
  expect(await paths('buy', 'plain')).toEqual([]);
  expect(await paths('buy', 'plain', { ignore_case: true })).toEqual(['plain/a.md']);
  expect(await paths('tea', 'plain', { glob: '*.{txt,csv}' })).toEqual(['plain/deep/b.TXT']);
  expect(await paths('tea', 'plain', { glob: './*.md' })).toEqual(['plain/a.md']);
  expect(await paths('tea', 'plain/deep/b.TXT')).toEqual(['plain/deep/b.TXT']);
  expect(await paths('^agent:', '/etc/passwd')).toEqual(['/etc/passwd']);
});

test('text is found in every encoding and with every line ending, on the line where a read shows it', async () => {
  for (const [saved, save] of Object.entries(SAVED_AS)) {
    for (const ending of ['\n', '\r\n', '\r'])
      await put(`saved/${saved} ${JSON.stringify(ending)}`, save(`first${ending}Caffè 2 €${ending}`));
  }
  const { matches } = (await grep('^Caff\\w . €$', 'saved')).data;
  expect(matches.map(({ line, text }) => `${line} ${text}`)).toEqual(Array(21).fill('2 Caffè 2 €'));
  expect(await paths('^first$', 'saved')).toHaveLength(21);
  await put('late.csv', SAVED_AS['Windows-1252'](`${'plain row\n'.repeat(20_000)}Müller\n`));
  expect((await grep('Müller', 'late.csv')).text).toBe('late.csv:20001:Müller');
});

test('accents stored apart are found, and a stray NUL does not make a file binary', async () => {
  await put('export.txt', `${'Müller & Söhne (Köln) -~# [a|b]*'.normalize('NFD')}\0\n`);
  expect(await paths('Müller & Söhne (Köln) -~# [a|b]*', 'export.txt', { literal: true })).toHaveLength(1);
  await user.sh('mkdir packed; seq 100000 > numbers; tar cf packed/a.tar numbers');
  expect(await paths('1', 'packed')).toEqual([]);
  await expect(grep('1', 'packed/a.tar')).rejects.toMatchObject(refusal('invalid_input', 'x-tar'));
});

test('names and patterns stay data', async () => {
  for (const name of ODD_NAMES) {
    await put(`odd/${name}/${name}`, '--files $(touch ran) =x\n');
    for (const pattern of ['--files', '$(touch ran)'])
      expect(await paths(pattern, `odd/${name}`, { literal: true })).toEqual([`odd/${name}/${name}`]);
  }
  expect((await grep('=x', 'odd')).text.split('\n')).toHaveLength(ODD_NAMES.length);
  await user.sh(String.raw`echo raw > $'odd/\xff.txt'`);
  const [path] = await paths('raw', 'odd');
  expect((await user.client.tools.call('read_file', { path })).data.content).toBe('raw\n');
  expect(await user.sh('find ~ /tmp -name ran')).toBe('');
});

test('links, pipes, binaries and the signposts of memory are passed over', async () => {
  await user.sh(
    String.raw`mkdir mixed; cd mixed; ln -s / all; ln -s /etc/passwd one; mkfifo pipe; printf 'root\0\0\1' > bin; echo root > text`,
  );
  expect(await paths('root', 'mixed')).toEqual(['mixed/text']);
  expect(await paths('are in a database, so the shell cannot')).not.toContain('user-memory/README.md');
  await expect(grep('root', 'mixed/bin')).rejects.toMatchObject(refusal('invalid_input', 'a binary file'));
  await expect(grep('x', 'mixed/pipe')).rejects.toMatchObject(refusal('invalid_input', 'a pipe'));
});

test('hidden files are searched, and ignored ones on request', async () => {
  await user.sh(
    'git init -q repo; cd repo; mkdir node_modules; echo out > .gitignore; echo token | tee .env out node_modules/x',
  );
  expect(await paths('token', 'repo')).toEqual(['repo/.env']);
  expect(await paths('^token', 'repo', { include_ignored: true })).toHaveLength(3);
  expect(await paths('token', 'repo/node_modules')).toHaveLength(1);
});

test('what could not be read is named', async () => {
  await user.sh('mkdir closed; cd closed; echo x | tee open secret; mkdir vault; chmod 0 secret vault');
  const { matches, notices } = (await grep('x', 'closed')).data;
  expect(matches).toHaveLength(1);
  expect(notices).toEqual([expect.stringMatching(/permission.*"closed\/secret", "closed\/vault"/)]);
});

test('output is bounded by count, by size and within a line, and leaves no process behind', async () => {
  await user.sh('mkdir many; seq 3000000 > many/numbers');
  await put(
    'many/wide',
    `${'é'.repeat(300_000)} needle ${'y'.repeat(300_000)}\n${`${'z'.repeat(300)}\n`.repeat(500)}`,
  );
  const counted = await grep('\\d', 'many', { limit: 3 });
  expect(counted.data).toMatchObject({ matches: [{ line: 1 }, { line: 2 }, { line: 3 }], truncated: true });
  expect(counted.text).toContain('raise limit');
  expect((await grep('^1$', 'many', { limit: 1 })).data.truncated).toBe(false);
  const sized = await grep('z', 'many', { limit: 1000 });
  expect(sized.data.truncated).toBe(true);
  expect(sized.text.length).toBeLessThan(51_000);
  expect((await grep('needle', 'many')).text).toMatch(/^many\/wide:1:…é{99} needle y{293}…$/);
  await expect.poll(async () => (await user.run('pgrep -x rg')).stdout).toBe('');
});

test('a bad pattern or glob says what to do', async () => {
  for (const pattern of ['total(', '(?<=a)b', '(a)\\1', 'a\\nb'])
    await expect(grep(pattern, 'plain')).rejects.toMatchObject(refusal('invalid_input', 'Set literal'));
  await expect(grep('a\nb')).rejects.toMatchObject(refusal('invalid_input', 'one line'));
  await expect(grep('a', 'plain', { glob: '*.{md' })).rejects.toMatchObject(refusal('invalid_input', 'glob'));
  await expect(grep('a', 'absent')).rejects.toMatchObject(refusal('not_found'));
});

test('a viewer can search', async () => {
  const viewer = await berth.addUser();
  await viewer.client.files.upload('a.txt', 'only mine\n');
  await berth.admin.users.update(viewer.name, { role: 'viewer' });
  expect((await viewer.client.tools.call('grep_files', { pattern: 'only mine' })).text).toBe(
    'a.txt:1:only mine',
  );
  expect(await paths('only mine')).toEqual([]);
});

test('a share that the container does not have yet is searched all the same', async () => {
  const slow = await ownBerth({ offline: true }).start({ BERTH_LIVE_ATTACH: 'false' });
  const member = await slow.addUser();
  await member.sh('echo phrase > own.txt');
  await member.run('sleep 600', { background: true });
  await slow.admin.folders.create('family');
  expect((await slow.admin.folders.setMember('family', member.name, 'write')).pending).toHaveLength(1);
  await member.client.files.upload('shared/family/a.txt', SAVED_AS['UTF-16LE']('the phrase\n'));

  const found = async (path) =>
    (await member.client.tools.call('grep_files', { pattern: 'phrase', path })).text;
  expect(await found('~')).toBe('own.txt:1:phrase\nshared/family/a.txt:1:the phrase');
  for (const path of ['shared', 'shared/family', 'shared/family/a.txt'])
    expect(await found(path)).toBe('shared/family/a.txt:1:the phrase');
});

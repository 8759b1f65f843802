import { beforeAll, expect, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { skillsOf, skillText } from '../support/skills.ts';

const berth = sharedBerth();
const url = 'git://127.0.0.1/kit.git';
let ada: Member;
let first: string;
let second: string;

beforeAll(async () => {
  ada = await berth.addUser();
  await ada.put('kit/skills/a b/SKILL.md', skillText('fetched', 'First.'));
  const commit =
    'git add -A && git -c user.name=t -c user.email=t@example.com commit -qm x && git rev-parse HEAD';
  first = await ada.sh(`cd kit && git init -q -b main && ln -s /etc out && ${commit} && git tag v1`);
  second = await ada.sh(`cd kit && sed -i s/First/Second/ skills/*/SKILL.md && ${commit}`);
  await ada.sh('git clone -q --bare kit served/kit.git && git -C served/kit.git update-server-info');
  await ada.run('git daemon --listen=127.0.0.1 --export-all --base-path=served', { background: true });
  await ada.run('python3 -m http.server -b 127.0.0.1 -d served 8000', { background: true });
  await ada.sh(`until git ls-remote ${url} && curl -s 127.0.0.1:8000; do sleep 0.1; done`);
});

test('a fetched skill keeps its commit when it is registered', async () => {
  expect(await ada.tool('fetch_repo', { url })).toMatchObject({ to: 'repos/kit', commit: second });
  expect(await ada.sh('ls -A repos/kit')).toBe('.source.json\nout\nskills');
  await expect(ada.tool('skill_register', { scope: 'mine', path: 'repos/kit' })).rejects.toMatchObject(
    refusal('invalid_input', '"repos/kit/skills/a b"'),
  );

  const { to } = await ada.tool('fetch_repo', { url, ref: 'v1', path: 'skills/a b/' });
  await ada.tool('skill_register', { scope: 'mine', path: to });
  expect(await skillsOf(ada)).toMatchObject([
    { description: 'First.', source: { url, ref: 'v1', path: 'skills/a b', commit: first } },
  ]);
});

test('a ref may be a commit, whole or short, and the server a plain web server', async () => {
  const wanted = [
    { url, ref: first },
    { url, ref: first.slice(0, 8) },
    { url: 'http://127.0.0.1:8000/kit.git', ref: 'v1' },
  ];
  for (const [index, each] of wanted.entries())
    expect((await ada.tool('fetch_repo', { ...each, to: `c/${index}` })).commit).toBe(first);
});

test('a failed fetch says why and leaves nothing', async () => {
  const readOnly = await berth.addFolder([[ada, 'read']]);
  for (const [input, expected] of [
    [{ ref: 'nope' }, refusal('invalid_input', 'nope')],
    [{ path: 'missing' }, refusal('invalid_input', 'no folder "missing"')],
    [{ path: 'out' }, refusal('invalid_input', 'no folder "out"')],
    [{ url: 'git://127.0.0.1/other.git' }, refusal('invalid_input', 'git says')],
    [{ to: 'kit' }, refusal('conflict', 'already exists')],
    [{ to: `${readOnly}/x` }, refusal('read_only')],
    [{ to: 'user-memory/x' }, refusal('invalid_input', 'memory')],
  ]) {
    await expect(ada.tool('fetch_repo', { url, to: 'failed/x', ...input })).rejects.toMatchObject(expected);
  }
  expect(await ada.sh('ls -d failed /tmp/berth-fetch* 2>/dev/null | wc -l')).toBe('0');
});

test('the command line installs straight from an address', async () => {
  const added = await berth.cli(['skill', 'add', url, '--folder', 'skills/a b', '-u', ada.name, '--json']);
  expect(JSON.parse(added.stdout)).toMatchObject({ id: 'fetched', source: { commit: second } });
  expect(await ada.sh('ls /tmp')).not.toContain('berth-skill');
});

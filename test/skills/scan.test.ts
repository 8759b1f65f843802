import { expect, test } from 'vitest';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { skillText, zipOf } from '../support/skills.ts';

const berth = sharedBerth();

test('each way to list a package is read, and what is for another Python or system is left out', async () => {
  const ada = await berth.addUser();
  const zip = await zipOf({
    'SKILL.md': skillText('mixed', 'x', 'metadata: {openclaw: {requires: {bins: [git, no-such]}}}\n'),
    'requirements.txt': [
      '# A comment',
      'split<1; python_version < "3.8"',
      'split>=2 ; python_version >= "3.8" \\',
      '  --hash=sha256:0',
      'pywin32; sys_platform != "linux"',
    ].join('\r\n'),
    'pyproject.toml': '[project]\ndependencies = ["project>=1"]\n',
    'broken/pyproject.toml': 'project = [',
    'run.py': '# /// script\r\n# dependencies = [\r\n#   "in-line>=3",\r\n# ]\r\n# ///\r\nimport in_line\r\n',
  });
  await ada.client.skills.upload(zip);
  expect(await ada.tool('skill_deps', { id: 'mixed' })).toEqual({
    dependencies: [
      { spec: 'pip:project>=1', from: 'pyproject.toml', guessed: false, installed: false },
      { spec: 'pip:split>=2', from: 'requirements.txt', guessed: false, installed: false },
      { spec: 'pip:in-line>=3', from: 'script', guessed: false, installed: false },
      { spec: 'system:git', from: 'command', guessed: true, installed: true },
      { spec: 'system:no-such', from: 'command', guessed: true, installed: false },
    ],
    added: [],
    problems: [],
  });

  const imports = Array.from({ length: 300 }, (_, n) => `import mod${n}\n`).join('');
  await ada.client.skills.upload(await zipOf({ 'SKILL.md': skillText('greedy'), 'run.py': imports }));
  await expect(ada.tool('skill_deps', { id: 'greedy' })).rejects.toMatchObject(refusal('too_large', '200'));
});

test.each(['deny', 'ask'])('installing is no way round a rule to %s commands', async (effect) => {
  await berth.admin.groups.set(effect, { rules: [{ effect, tool: 'execute_cmd' }] });
  const ada = await berth.addUser();
  await berth.admin.users.update(ada.name, { group: effect });
  await ada.client.skills.upload(await zipOf({ 'SKILL.md': skillText('plain', 'x', 'deps: []\n') }));
  for (const order of [{ install: true }, { confirm: ['jq'] }]) {
    await expect(ada.tool('skill_deps', { id: 'plain', ...order })).rejects.toMatchObject(
      refusal('forbidden', `group ${effect}`),
    );
  }
  expect((await ada.tool('skill_deps', { id: 'plain' })).dependencies).toEqual([]);
});

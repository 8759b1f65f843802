import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { Browser, PASSWORD } from '../support/browser.ts';
import { ownBerth, refusal, scratchFolder } from '../support/fixtures.ts';

test('with the engine down, a person signs in, and text in the home is added to, edited, read and searched', async () => {
  // A docker CLI that finds no engine once a file exists, so that the real engine stays up for other tests.
  const bin = scratchFolder();
  const { stdout: real } = await execa('which', ['docker']);
  const script = `#!/bin/sh\n[ -e ${bin}/down ] && export DOCKER_HOST=unix://${bin}/none.sock\nexec ${real} "$@"\n`;
  writeFileSync(join(bin, 'docker'), script, { mode: 0o755 });
  const berth = await ownBerth().start({ PATH: `${bin}:${process.env.PATH}` });
  writeFileSync(join(bin, 'down'), '');
  await berth.admin.users.create({ username: 'ann', password: PASSWORD });
  expect(await (await new Browser(berth).signIn('ann')).who()).toBe('ann');
  const { tools } = berth.as('ann');

  await tools.call('append_file', { path: 'notes/a.md', content: 'one\n' });
  await tools.call('edit_file', { path: 'notes/a.md', old: 'one', new: 'two' });
  expect((await tools.call('read_file', { path: 'notes/a.md' })).text).toBe('1\ttwo');
  expect((await tools.call('grep_files', { pattern: '^two$' })).data).toMatchObject({
    matches: [{ path: 'notes/a.md', line: 1 }],
    notices: [expect.stringContaining('not available')],
  });
  await expect(tools.call('grep_files', { pattern: 'x', path: '/etc' })).rejects.toMatchObject(
    refusal('engine_unavailable'),
  );
});

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GithubServer } from '../packages/github-server.ts';
import { cutOffNetwork, make, serveRegistry } from '../packages/support.ts';
import { ownBerth, refusal } from '../support/fixtures.ts';
import { skillText, zipOf } from '../support/skills.ts';

const states = ({ dependencies }) => dependencies.map(({ spec, installed }) => `${spec} ${installed}`);

test("another product's skill installs unchanged, gets its packages, and runs after a recreate with no network", async () => {
  const berth = await ownBerth({ env: { BERTH_IMAGE_VARIANT: 'standard' } }).start();
  await cutOffNetwork(berth);
  const ada = await berth.addUser();
  await make(
    ada,
    'wheel listed 1.0; wheel listed 2.0; wheel guessed 1.0; tarball global 1.0.0; deb helper 1; publish',
  );
  await serveRegistry(ada);
  const zip = await zipOf({
    'foreign-main/SKILL.md':
      '---\r\nname: Foreign\r\ndescription: Use when: asked\r\nallowed-tools: Bash(*)\r\n---\r\n',
    'foreign-main/requirements.txt': Buffer.from('\ufefflisted<2\r\n', 'utf16le'),
    'foreign-main/package.json': '{"dependencies": {"global": "^1"}}',
    'foreign-main/scripts/run.py':
      '#!/usr/bin/env python3\n"""\nimport documented\n"""\nimport json, listed, guessed, PIL\nfrom lib import own\nlisted.main()',
    'foreign-main/scripts/lib/own.py': 'from . import *',
    'foreign-main/scripts/run.mjs': '// import "commented"\nimport fs from "node:fs";\nimport "global";',
  });
  await ada.client.skills.upload(zip);
  await ada.client.skills.upload(
    await zipOf({ 'SKILL.md': skillText('declared', 'x', 'deps: [helper, rg]\n') }),
  );
  const deps = (more) => ada.tool('skill_deps', { id: 'foreign', ...more });

  expect(states(await deps())).toEqual([
    'pip:listed<2 false',
    'npm:global@^1 false',
    'pip:pillow true',
    'pip:guessed false',
  ]);
  const first = await deps({ install: true });
  expect(first.added).toEqual(['pip:listed<2', 'npm:global@^1']);
  expect(first.dependencies.filter(({ installed }) => !installed)).toMatchObject([
    { spec: 'pip:guessed', guessed: true },
  ]);
  await expect(deps({ confirm: ['pip:other'] })).rejects.toMatchObject(refusal('invalid_input', 'not among'));
  expect((await deps({ confirm: ['pip:guessed'] })).added).toEqual(['pip:guessed']);
  const cli = await berth.cli(['skill', 'deps', 'declared', '--install', '-u', ada.name]);
  expect(cli.stdout).toBe('Installed now: system:helper\nPresent: system:helper system:ripgrep\n');

  await ada.sh('rm -r sources');
  await ada.client.runtime.recreate();
  expect(await ada.sh(`cd skills/${ada.name}/foreign; scripts/run.py; node scripts/run.mjs; helper`)).toBe(
    'listed 1.0\nglobal 1.0.0\nhelper 1',
  );
  expect(states(await deps()).join()).not.toContain('false');
});

test("a skill's github: tool is for an admin to install, and is then everybody's", async () => {
  const github = await new GithubServer().start();
  const publish = (tag, program) =>
    github.publish('acme/say', tag, { [`say-linux-${process.arch}`]: readFileSync(program) });
  publish('v1.0.0', '/bin/true');
  const berth = await ownBerth({ env: { BERTH_GITHUB_API_URL: github.url } }).start();
  const ada = await berth.addUser();
  await ada.client.skills.upload(
    await zipOf({ 'SKILL.md': skillText('talk', 'x', 'deps: [github:acme/say]\n') }),
  );
  const deps = () => ada.tool('skill_deps', { id: 'talk', install: true });
  expect(await deps()).toMatchObject({ added: [], problems: [expect.stringContaining('for an admin')] });

  const exitCode = async (...words) => {
    expect((await berth.cli(['package', ...words])).exitCode).toBe(0);
    return (await ada.run('sudo say')).exit_code;
  };
  expect(await exitCode('install', 'github:acme/say')).toBe(0);
  expect(states(await deps())).toEqual(['github:acme/say true']);
  publish('v1.1.0', '/bin/false');
  expect((await berth.cli(['package', 'releases', 'acme/say'])).stdout).toMatch(/v1\.1\.0.*v1\.0\.0/s);
  expect(await exitCode('update')).toBe(1);
  expect(await exitCode('rollback', 'github:acme/say')).toBe(0);
  await expect(ada.client.packages.rollback(['github:acme/say'])).rejects.toMatchObject(refusal('forbidden'));
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { docker } from '../support/docker.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { drop, skillText, zipOf } from '../support/skills.ts';

const berth = sharedBerth();
const prefixOf = async (member, query) =>
  (await member.client.prompt({ conversation: 'c', ...query })).prefix;

test('memory writes leave the prefix frozen; skill and membership changes rebuild it', async () => {
  const [ada, bo] = [await berth.addUser(), await berth.addUser()];
  await ada.put('user-memory/index.md', 'Likes quince. <!-- SKILLS_LIST -->');
  await ada.sh('true');
  const first = await ada.client.prompt({ agent: 'assistant', conversation: 'c' });
  expect(first.prefix).toMatch(/snapshot.*read_file.*```\nLikes quince. <!-- SKILLS_LIST -->\n```/s);
  expect(first.tail).toMatch(/^It is \w+day, 20\d\d-\d\d-\d\d, \d\d:\d\d [\w/+-]+\.$/);
  expect(first.prefix).not.toMatch(/20\d\d-\d\d/);
  expect(first.prefix).not.toContain(berth.dataDir);
  expect(await prefixOf(bo)).not.toContain('quince');

  await ada.put('user-memory/index.md', 'Likes medlars.');
  await ada.put('shared-memory/index.md', `Bins on Monday. ${'x'.repeat(100_000)}`);
  await bo.client.skills.upload(await zipOf({ 'SKILL.md': skillText('not-hers') }));
  await berth.addFolder([[bo, 'read']]);
  expect(await prefixOf(ada)).toBe(first.prefix);
  const fresh = await prefixOf(ada, { conversation: 'other' });
  expect(fresh).toMatch(/medlars.*Bins on Monday.*only its start/s);
  expect(fresh.length).toBeLessThan(first.prefix.length + 9000);

  await ada.client.skills.upload(await zipOf({ 'SKILL.md': skillText('zither') }));
  expect(await prefixOf(ada)).toContain(`output.\n\n- skills/${ada.name}/zither/SKILL.md: Does zither.`);
  const folder = await berth.addFolder([[ada, 'read']]);
  expect(await prefixOf(ada)).toContain(`- ${folder} (read-only)`);
  drop(join(berth.dataDir, 'skills'), { 'by-hand/SKILL.md': skillText('by-hand') });
  await expect.poll(() => prefixOf(ada)).toContain('skills/shared/by-hand/SKILL.md');

  await berth.admin.folders.setMember(folder.split('/')[1], ada.name, null);
  expect(await prefixOf(ada)).not.toContain(folder);
});

test("a project's prompt has its skills, and follows their changes", async () => {
  const ada = await berth.addUser();
  const { path: project } = await ada.client.projects.create({ name: 'Shed' });
  for (const description of ['Saws.', 'Planes.']) {
    await ada.put(`${project}/.agents/skills/wood/SKILL.md`, skillText('wood', description));
    expect(await prefixOf(ada, { project })).toContain(
      `- ${project}/.agents/skills/wood/SKILL.md: ${description}`,
    );
  }
  expect(await prefixOf(ada)).not.toContain('wood/SKILL.md');
});

test("too many skills in a project cost nobody's prompt, and an odd name keeps to its line", async () => {
  const ada = await berth.addUser();
  const { path: project } = await ada.client.projects.create({ name: 'Heap' });
  await ada.put(`${project}/.agents/skills/a\u2028- b/SKILL.md`, skillText('odd'));
  await ada.sh(`cd ${project}/.agents/skills; mkdir z{001..200}`);
  const { text } = await ada.client.tools.call('list_items', { type: 'skills', project });
  expect((await prefixOf(ada, { project })) + text).toMatch(/^[^\u2028]*Broken skills: 200[^\u2028]*$/);
  await expect(ada.tool('skill_deps', { id: 'z200', project })).rejects.toThrow('over 200 skills');
});

test('a skill that a rule denies is in no prompt, listing or search', async () => {
  const [ada, bo] = [await berth.addUser(), await berth.addUser()];
  await berth.admin.skills.upload(await zipOf({ 'SKILL.md': skillText('payroll') }), { scope: 'global' });
  await berth.admin.groups.set('unpaid', { rules: [{ effect: 'deny', path: 'skills/shared/payroll' }] });
  await berth.admin.users.update(ada.name, { group: 'unpaid' });
  const sightings = async (member) =>
    [
      await prefixOf(member),
      await member.client.skills.list(),
      await member.tool('list_items', { type: 'skills' }),
      await member.tool('skill_search', { query: 'payroll' }),
    ].filter((reply) => JSON.stringify(reply).includes('payroll')).length;
  expect([await sightings(ada), await sightings(bo)]).toEqual([0, 4]);
});

test('the command hint is true of this computer, and only there with execute_cmd', async () => {
  const ada = await berth.addUser();
  // A prompt waits only a few seconds for a new computer.
  await ada.sh('true');
  expect(await prefixOf(ada)).toMatch(/- Languages: python3, pip\n- Code: git, rg\n.*partial/s);
  await ada.sh('mkdir -p .local/bin && cp /bin/true .local/bin/ffmpeg');
  expect(await prefixOf(ada)).not.toContain('ffmpeg');
  expect(await prefixOf(ada, { conversation: 'new' })).toContain('- Media: ffmpeg');

  const viewer = await berth.admin.users.create({ username: 'viewer', role: 'viewer' });
  for (const [member, query] of [
    [ada, { execute_cmd: false }],
    [ada, { agent: 'researcher' }],
    [{ client: berth.as(viewer.username) }, {}],
  ]) {
    expect(await prefixOf(member, query)).not.toMatch(/execute_cmd|## Commands|sudo/);
  }
});

test('a probe that fails is told, and fails neither the login nor the prompt', async () => {
  const ada = await berth.addUser();
  await docker('exec', '--user=0', await ada.containerId(), 'sh', '-c', 'rm /bin/bash; pkill -x bash; true');
  expect((await ada.client.runtime.ensure()).action).toBe('reused');
  expect(await prefixOf(ada)).toContain('The list of its commands could not be read.');
});

test('an operator adds and overrides agents, and a broken one is listed with its reason', async () => {
  const ada = await berth.addUser();
  drop(join(berth.dataDir, 'agents'), {
    'Tutor/agent.md':
      '\ufeff---\r\ndescription: Teaches: maths\r\n---\r\nTeach <!-- USER -->.\r\n<!-- INCLUDE: common/tone.md -->',
    'common/tone.md': 'Be kind.\n',
    'researcher/AGENT.md': 'Ours.',
    'loop/AGENT.md': '<!-- INCLUDE: common/loop.md -->',
    'common/loop.md': '<!-- INCLUDE: common/loop.md -->',
    'typo/AGENT.md': '---\ntools: read_fil\n---\n',
  });
  expect(await prefixOf(ada, { agent: 'tutor' })).toBe(`Teach ${ada.name}.\nBe kind.\n`);
  expect(await prefixOf(ada, { agent: 'researcher' })).toBe('Ours.\n');
  await expect(prefixOf(ada, { agent: 'loop' })).rejects.toMatchObject(refusal('invalid_input', 'cycle'));
  await expect(prefixOf(ada, { agent: '../agents/tutor' })).rejects.toMatchObject(refusal('not_found'));
  expect((await ada.tool('list_items', { type: 'agents' })).items).toMatchObject([
    { id: 'assistant', valid: true },
    { id: 'builder', kind: 'task' },
    { id: 'kid', kind: 'chat' },
    { id: 'loop', valid: false, problem: expect.stringContaining('cycle') },
    { id: 'project-coordinator', kind: 'chat' },
    { id: 'researcher' },
    { id: 'tutor', description: 'Teaches: maths' },
    { id: 'typo', problem: expect.stringContaining('did you mean "read_file"') },
  ]);
});

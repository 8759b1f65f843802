import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { refusal, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth({ offline: true });
const people = (count) => Promise.all(Array.from({ length: count }, () => berth.addUser()));

async function projectOf(owner, ...members) {
  const project = await owner.client.projects.create({ name: 'Città 2027' });
  for (const [member, access] of members) await owner.client.projects.setMember(project, member.name, access);
  return project;
}

test('two people work on one project, one of them read-only, while their jobs keep running', async () => {
  const [ann, bob] = await people(2);
  const jobs = [await ann.startJob(), await bob.startJob()];
  const { project } = await ann.tool('project', { action: 'create', name: 'Città 2027' });
  expect(project).toMatchObject({
    owner: ann.name,
    slug: 'citta-2027',
    path: `projects/${ann.name}/citta-2027`,
  });
  expect(await ann.tool('project', { action: 'share', project: 'citta-2027', user: bob.name })).toMatchObject(
    { pending: [] },
  );

  await ann.sh(`echo plan > ${project.path}/plan.md`);
  expect([await bob.sh(`cat ${project.path}/plan.md`), await bob.get(`${project.path}/plan.md`)]).toEqual([
    'plan',
    'plan\n',
  ]);
  expect((await bob.run(`sudo touch ${project.path}/new`)).stderr).toContain('Read-only');
  expect((await bob.tool('project', { action: 'list' })).projects).toMatchObject([
    { id: project.id, access: 'read' },
  ]);
  expect(await Promise.all(jobs.map((job) => job.isRunning()))).toEqual([true, true]);
});

test('sharing again with no access named takes nothing from a writer', async () => {
  const [ann, bob] = await people(2);
  const { path } = await projectOf(ann, [bob, 'write']);
  const share = async (access) =>
    (await ann.tool('project', { action: 'share', project: path, user: bob.name.toUpperCase(), access }))
      .project.members[1];
  expect(await share(undefined)).toEqual({ user: bob.name, access: 'write' });
  expect(await share('read')).toEqual({ user: bob.name, access: 'read' });
});

test('the slug is fixed, and never collides', async () => {
  const [ann] = await people(1);
  const project = await projectOf(ann);
  expect(await ann.client.projects.update(project, { name: 'Other' })).toMatchObject({
    name: 'Other',
    path: project.path,
  });
  expect((await projectOf(ann)).slug).toBe('citta-2027-2');
  await expect(projectOf(ann)).rejects.toMatchObject(refusal('conflict', 'citta-2027-2'));
});

test('writers manage members, only the owner deletes or hands over, and a stranger learns nothing', async () => {
  const [ann, bob, cat, dan] = await people(4);
  const project = await projectOf(ann, [bob, 'write']);
  const [writer, reader, stranger] = [bob, cat, dan].map(({ client }) => client.projects);
  await writer.setMember(project, cat.name, 'read');

  const forbidden = [
    () => writer.setMember(project, ann.name, null),
    () => writer.setMember(project, ann.name, 'read'),
    () => ann.client.projects.setMember(project, ann.name, null),
    () => writer.delete(project),
    () => writer.update(project, { owner: bob.name }),
    () => reader.setMember(project, cat.name, 'write'),
    () => reader.setMember(project, bob.name, null),
    () => reader.update(project, { name: 'Mine' }),
  ];
  for (const attempt of forbidden)
    await expect(attempt(), String(attempt)).rejects.toMatchObject(refusal('forbidden'));
  for (const attempt of [() => stranger.get(project), () => stranger.setMember(project, dan.name, 'read')]) {
    await expect(attempt()).rejects.toMatchObject(refusal('not_found'));
  }

  await ann.put(`${project.path}/file`, 'text');
  await ann.client.projects.delete(project);
  expect((await writer.list()).projects).toEqual([]);
  expect(existsSync(join(berth.dataDir, `trash/project-${project.id}/files/file`))).toBe(true);
});

test('a member leaves, and blocks further shares', async () => {
  const [ann, bob, cat] = await people(3);
  const project = await projectOf(ann, [bob, 'read'], [cat, 'write']);
  await bob.client.projects.setMember(project, bob.name, null);
  await bob.client.blocks.set(ann.name, true);
  for (const sharer of [ann, cat]) {
    await expect(sharer.client.projects.setMember(project, bob.name, 'read')).rejects.toMatchObject(
      refusal('forbidden', 'does not accept'),
    );
  }
  await bob.client.blocks.set(ann.name, false);
  expect((await ann.client.projects.setMember(project, bob.name, 'read')).access).toBe('read');
});

test('a hand-over moves the path for everybody, and ends no job', async () => {
  const [ann, bob] = await people(2);
  const project = await projectOf(ann, [bob, 'read']);
  const job = await bob.startJob();
  await ann.sh(`echo text > ${project.path}/file`);
  const { path } = await ann.client.projects.update(project, { owner: bob.name });
  expect(path).toBe(`projects/${bob.name}/citta-2027`);
  for (const member of [ann, bob]) {
    expect(await member.sh(`touch ${path}/file; find projects -name file`)).toBe(`${path}/file`);
  }
  expect(await job.isRunning()).toBe(true);
});

test('a rename moves projects/{owner} and skills/{username}, and no data', async () => {
  const [ann, bob] = await people(2);
  const project = await projectOf(ann, [bob, 'write']);
  await ann.put(`${project.path}/file`, 'text');
  const onHost = () => statSync(join(berth.dataDir, 'spaces', project.id, 'files/file')).ino;
  const before = onHost();
  const { process_id } = await bob.run(
    `cd ${project.path}; touch ~/in; until [ -e ~/go ]; do sleep .05; done; cat file`,
    { background: true },
  );
  await expect.poll(() => existsSync(join(bob.home, 'in'))).toBe(true);

  await berth.admin.users.update(ann.name, { username: 'renamed' });
  ann.name = 'renamed';
  for (const member of [ann, bob]) {
    expect(await member.sh('ls projects; cat projects/renamed/citta-2027/file')).toBe(
      'README.md\nrenamed\ntext',
    );
  }
  await expect(bob.get(`${project.path}/file`)).rejects.toMatchObject(refusal('not_found'));
  expect(await ann.sh('ls skills')).toBe('README.md\nbuiltin\nrenamed\nshared');
  await bob.put('go', '');
  expect((await bob.tool('process', { action: 'wait', process_id })).stdout).toBe('text');
  expect(onHost()).toBe(before);
});

test("a deleted user's project goes to a writer, and one that nobody else was in to the trash", async () => {
  const [ann, bob, cat] = await people(3);
  const project = await projectOf(ann, [bob, 'read'], [cat, 'write']);
  const alone = await ann.client.projects.create({ name: 'Alone' });
  await projectOf(cat);
  await ann.put(`${project.path}/file`, 'text');
  const job = await bob.startJob();

  await berth.admin.users.delete(ann.name);
  expect((await bob.client.projects.list()).projects).toMatchObject([{ id: project.id, owner: cat.name }]);
  expect(await bob.sh(`cat projects/${cat.name}/citta-2027-2/file`)).toBe('text');
  expect(await job.isRunning()).toBe(true);
  expect(existsSync(join(berth.dataDir, `trash/project-${alone.id}`))).toBe(true);
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { ZipFile } from 'yazl';
import { docker } from '../support/docker.ts';
import { ownBerth, refusal, scratchFolder, sharedBerth } from '../support/fixtures.ts';
import { addConfined, putGroup } from './support.ts';

const berth = sharedBerth();
const SEALED = { profile: 'sealed', network: 'full' };
const prompt = async (member) =>
  (
    await (
      await berth.fetch('GET', '/v1/prompt?conversation=c', { headers: { 'x-berth-user': member.name } })
    ).json()
  ).prefix;
const packages = async (member, verb) => {
  const headers = { 'x-berth-user': member.name, 'content-type': 'application/json' };
  return (
    await berth.fetch('POST', `/v1/packages/${verb}`, { headers, body: '{"specs":["pip:nothing"]}' })
  ).text();
};

function docx(text: string): Promise<Buffer> {
  const zip = new ZipFile();
  const space = 'http://schemas.openxmlformats.org/wordprocessingml/2006/main';
  const xml = `<document xmlns="${space}"><body><p><r><t>${text}</t></r></p></body></document>`;
  const link =
    '<Relationship Id="r" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>';
  zip.addBuffer(
    Buffer.from(
      `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${link}</Relationships>`,
    ),
    '_rels/.rels',
  );
  zip.addBuffer(Buffer.from(xml), 'word/document.xml');
  zip.end();
  return buffer(zip.outputStream);
}

test('a sealed computer has no privileges, no network and no writable system, whatever its mode', async () => {
  const kid = await addConfined(berth, 'kid', SEALED);
  expect(await kid.sh("grep -E 'CapBnd|NoNewPrivs' /proc/self/status | cut -f2; ls /sys/class/net")).toBe(
    '0000000000000000\n1\nlo',
  );
  expect((await kid.run('sudo true')).exit_code).toBe(1);
  for (const folder of ['/usr/local', '/etc'])
    expect((await kid.run(`touch ${folder}/x`)).stderr).toContain('Read-only');
  for (const folder of ['/tmp', '/var/tmp', '/run', '/dev/shm'])
    expect((await kid.run(`cp /bin/true ${folder} && ${folder}/true`)).exit_code).toBe(126);
  expect(await kid.client.runtime.status()).toMatchObject({
    profile: 'sealed',
    network: { mode: 'none', enforced: true },
  });
  expect((await kid.client.runtime.ensure()).action).toBe('reused');
});

test('files, documents, searches, grants and kills work in it', async () => {
  const kid = await addConfined(berth, 'kim', SEALED);
  await kid.put('/tmp/deep/note.txt', 'needle');
  await kid.tool('edit_file', { path: '/tmp/deep/note.txt', old: 'needle', new: 'needles' });
  expect(await kid.sh('tee copy.txt < /tmp/deep/note.txt')).toBe('needles');
  for (const path of ['/tmp', '~'])
    expect((await kid.tool('grep_files', { pattern: 'needles', path })).matches).toHaveLength(1);
  await expect(kid.put('/etc/x', 'x')).rejects.toMatchObject(refusal('read_only'));
  await kid.put('essay.docx', await docx('My holiday'));
  expect((await kid.tool('read_file', { path: 'essay.docx' })).content).toContain('My holiday');

  const job = await kid.startJob();
  const family = await berth.addFolder([[kid, 'write']]);
  expect(await kid.sh(`echo hi > ${family}/a && cat ${family}/a`)).toBe('hi');
  expect((await kid.run('(setsid sleep 77 &); sleep 78', { timeout: 0.3 })).timed_out).toBe(true);
  expect([(await kid.run("pgrep -f '^sleep 7'")).stdout, await job.isRunning()]).toEqual(['', true]);

  await kid.run('kill -9 -1').catch(() => undefined);
  await expect.poll(() => kid.sh('echo back').catch(() => '')).toBe('back');
});

test('sealing ends the container at once, the prompt and the package API say so, and unsealing waits', async () => {
  const ann = await addConfined(berth, 'ann', {});
  const control = 'Package: hi\nVersion: 1\nArchitecture: all\nMaintainer: x\nDescription: x\n';
  await ann.put('p/DEBIAN/control', control);
  await ann.sh('dpkg-deb -b p p.deb && sudo dpkg -i p.deb');
  expect(await prompt(ann)).toContain('sudo apt-get install');
  const open = await ann.containerId();

  await berth.admin.users.update('ann', { group: 'restricted' });
  await expect(docker('inspect', open)).rejects.toThrow(/no such/i);
  expect((await ann.run('true')).notices.join()).toMatch(/from open to sealed.*added with apt are not in it/);
  expect(await prompt(ann)).toMatch(/^(?![\s\S]*apt-get install)[\s\S]*It is sealed/);
  for (const verb of ['install', 'remove']) expect(await packages(ann, verb)).toContain('is sealed');

  const job = await ann.startJob();
  await putGroup(berth, 'ann', { network: 'none' });
  expect((await berth.admin.users.update('ann', { group: 'ann' })).pending).toHaveLength(1);
  expect([await job.isRunning(), (await ann.run('sudo true')).exit_code]).toEqual([true, 1]);
  await ann.client.runtime.recreate();
  expect(await ann.sh('sudo dpkg-query -W hi')).toBe('hi\t1');
  expect(await prompt(ann)).toContain('sudo but no network');
  expect(await packages(ann, 'install')).toContain('has no network');
});

test('a tool that needs a network is not offered without one, and says why', async () => {
  const member = await addConfined(berth, 'lee', {});
  const online = ['fetch_repo', 'web_fetch', 'run_with_secret'];
  const offered = async () =>
    (await member.client.tools.list()).tools.map(({ name }) => name).filter((name) => online.includes(name));
  expect(await offered()).toEqual(online);
  for (const [group, left, words] of [
    [SEALED, ['web_fetch'], 'are sealed'],
    [{ network: 'none' }, [], 'group has no network'],
  ] as const) {
    await putGroup(berth, 'lee', group);
    expect(await offered()).toEqual(left);
    const refused = refusal('forbidden', words);
    await expect(member.tool('fetch_repo', { url: 'https://git.test/a' })).rejects.toMatchObject(refused);
    await expect(member.tool('run_with_secret', { binary: 'git' })).rejects.toMatchObject(refused);
  }
});

test('a group with a bad allow-list is refused', async () => {
  expect(await putGroup(berth, 'bad', { network_allow: ['nas.local'] })).toMatchObject({
    status: 400,
    error: refusal('invalid_input', 'network_allow.0: expected an address'),
  });
});

test('a tightening that a crash cut short, of a group or of the box, is finished at boot', async () => {
  const own = await ownBerth().start({ BERTH_NETWORK_ALLOW: '10.1.2.3:80, 10.1.2.4' });
  const members = await Promise.all([own.addUser(), addConfined(own, 'kid', { network: 'none' })]);
  const containers = await Promise.all(members.map((member) => member.containerId()));
  const table = `berth_${own.installation()}`;
  expect(await own.nft(`list table inet ${table}`)).toContain('10.1.2.4');
  await own.stop('SIGKILL');
  own.query(`UPDATE security_groups SET definition = '{"profile":"sealed"}'`);
  await own.start();
  for (const id of containers) await expect(docker('inspect', id)).rejects.toThrow(/no such/i);

  await members[0].sh('true');
  await own.destroy();
  expect(await berth.nft('list tables')).not.toContain(table);
});

test('where rules cannot be loaded Berth runs, and each status says so', async () => {
  // The real engine, through a client that withholds the capability.
  const folder = scratchFolder();
  const real = (await execa('which', ['docker'])).stdout;
  const script = `#!/bin/bash\nexec ${real} "\${@/--cap-add=NET_ADMIN/--cap-drop=NET_ADMIN}"\n`;
  writeFileSync(join(folder, 'docker'), script, { mode: 0o755 });
  const own = ownBerth({ env: { PATH: `${folder}:${process.env.PATH}` } });
  const ann = await (await own.start()).addUser();
  expect(await ann.sh('echo runs')).toBe('runs');
  expect((await ann.client.runtime.status()).network).toEqual({
    mode: 'internet',
    enforced: false,
    problem: expect.stringContaining('not enforced, because the engine cannot load nftables rules'),
  });
  expect((await own.cli(['status'])).stdout).toMatch(
    /warning +network internet +.*not enforced[\s\S]*not permitted[\s\S]*Fix:/,
  );
});

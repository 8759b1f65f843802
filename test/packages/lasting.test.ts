import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { docker } from '../support/docker.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { berthRunBy } from '../support/identities.ts';
import { endFromOutside } from '../support/outside.ts';
import { cutOffNetwork, keptFiles, make } from './support.ts';

const berth = sharedBerth({ env: { BERTH_IDLE_SECONDS: '1' } });
beforeAll(() => cutOffNetwork(berth));

/** One who sleeps only when a test says so. */
async function addUser() {
  const member = await berth.addUser();
  await member.client.runtime.update({ always_awake: true });
  return member;
}

// It hangs for as long as ~/hang exists, and says so with ~/hanging.
const SLOW_POSTINST = 'while [ -e /root/hang ]; do touch /root/hanging; sleep .1; done';

async function userInMidRestore() {
  const ann = await addUser();
  await make(
    ann,
    `deb libslow 1; deb slow 1 'Depends: libslow\\n' '${SLOW_POSTINST}'; publish
    sudo apt-get update; sudo apt-get install slow; rm -r sources; touch hang`,
  );
  await ann.client.runtime.recreate();
  await expect.poll(() => existsSync(join(ann.home, 'hanging'))).toBe(true);
  return ann;
}

test('every ordinary install outlasts a sleep, a recreate and a lost share, with no network', async () => {
  const [ann, bob] = await Promise.all([addUser(), addUser()]);
  const folder = await berth.addFolder([[ann, 'write']]);
  await make(
    ann,
    `deb libdep 1:1.0; deb fromrepo 1.0 'Pre-Depends: libdep\\n' 'echo configured > /etc/fromrepo'; publish
    deb byapt 1.0; deb bydpkg 1.0 'Depends: libdep\\n'; wheel plain 1.0; wheel withsudo 1.0
    sudo apt-get update; sudo apt-get install fromrepo ./sources/apt/byapt-1.0.deb
    (cd sources/apt; sudo dpkg -i bydpkg-1.0.deb); sudo apt-mark hold byapt
    sudo pip install withsudo; pip install plain
    printf '#!/bin/sh\\necho by hand\\n' | sudo tee /usr/local/bin/byhand; sudo chmod +x /usr/local/bin/byhand
    echo key | sudo tee /usr/share/keyrings/test.asc
    rm -r sources`,
  );
  const check = async () => {
    const result = await ann.run(`libdep; fromrepo; byapt; bydpkg; plain; sudo withsudo; byhand
      cat /etc/fromrepo /usr/share/keyrings/test.asc; ls /etc/apt/sources.list*/
      apt-mark showauto libdep fromrepo; apt-mark showhold`);
    expect(result.stderr).toBe('');
    expect(result.stdout.split('\n').join()).toBe(
      'libdep 1:1.0,fromrepo 1.0,byapt 1.0,bydpkg 1.0,plain 1.0,withsudo 1.0,by hand,configured,key,test.list,libdep,byapt,',
    );
    expect(result.notices.join()).not.toContain('restore');
  };

  await ann.client.runtime.update({ always_awake: false });
  await expect.poll(() => ann.client.runtime.status()).toMatchObject({ state: 'stopped', asleep: true });
  await check();
  await ann.client.runtime.update({ always_awake: true });
  await ann.client.runtime.recreate();
  await check();
  const before = await ann.containerId();
  await berth.admin.folders.setMember(folder.split('/').at(-1), ann.name, null);
  await check();
  expect(await ann.containerId()).not.toBe(before);

  const network = await docker('inspect', '--format={{.HostConfig.NetworkMode}}', await ann.containerId());
  expect(await docker('network', 'inspect', '--format={{.Internal}}', network)).toBe('true');
  expect(await ann.get('/usr/local/bin/byhand')).toContain('by hand');
  expect(await bob.run('command -v fromrepo plain byhand')).toMatchObject({ stdout: '' });
});

test('what is removed stays removed, and only the files in use are kept', async () => {
  const ann = await addUser();
  await make(
    ann,
    `deb libgone 1; deb gone 1 'Depends: libgone\\n'; deb stays 1; publish; deb stays 2 'Conflicts: git\\n'; wheel old 1.0
    sudo apt-get update; sudo apt-get install gone stays; sudo apt-get install ./sources/apt/stays-2.deb; pip install old`,
  );
  await ann.client.runtime.recreate();
  await ann.sh(
    'sudo apt-get remove --auto-remove gone && sudo dpkg --remove ripgrep && pip uninstall -y old',
  );
  expect(await keptFiles(ann)).toEqual(['stays_2_all.deb']);
  await ann.client.runtime.recreate();
  expect(await ann.run('command -v gone libgone git rg old; stays')).toMatchObject({ stdout: 'stays 2\n' });
});

test('pip works with and without sudo in any order, over the image and in a virtual environment', async () => {
  const ann = await addUser();
  await make(ann, 'wheel demo 1.0; wheel demo 2.0; wheel wheel 99');
  expect(
    await ann.run('sudo python3 -m pip install -q demo==1.0 && pip install -q demo==2.0 && demo'),
  ).toMatchObject({
    stdout: 'demo 2.0\n',
    stderr: '',
  });
  expect(await ann.sh('pip install -qU wheel && wheel && pip uninstall -qy wheel')).toBe('wheel 99');
  expect(await ann.sh(`python3 -c 'import wheel; print(wheel.__file__)'`)).toContain('/usr/lib/python3/');
  expect(
    await ann.sh(
      'python3 -m venv --without-pip env && pip --python env install -q demo==1.0 && env/bin/demo && demo',
    ),
  ).toBe('demo 1.0\ndemo 2.0');
});

test("debconf's answers, libraries and certificates in /usr/local count again after a recreate", async () => {
  const ann = await addUser();
  await make(
    ann,
    `deb licensed 1 '' '. /usr/share/debconf/confmodule; db_get licensed/accept && [ "$RET" = true ]'
    echo licensed licensed/accept boolean true | sudo debconf-set-selections; sudo dpkg -i sources/apt/*.deb
    cp /usr/lib/*/libz.so.1 /usr/local/lib/
    openssl req -x509 -newkey ed25519 -nodes -keyout key -subj /CN=own -out /usr/local/share/ca-certificates/own.crt`,
  );
  await ann.client.runtime.recreate();
  expect(await ann.sh('licensed; ldconfig -p | grep -o /usr/local.*; ls /etc/ssl/certs/own.*')).toBe(
    'licensed 1\n/usr/local/lib/libz.so.1\n/etc/ssl/certs/own.pem',
  );
});

test('a failed restore is reported, costs no other package, and forgets nothing', async () => {
  const ann = await addUser();
  await make(
    ann,
    `deb good 1; deb later 1; deb moody 1 '' '[ ! -e /root/sulk ]'; deb lost 1; publish
    sudo dpkg -i sources/apt/{good,moody,lost}-1.deb; mv sources/apt/later-1.deb .; rm -r sources
    touch sulk; sudo rm /usr/local/.berth/debs/lost_*`,
  );
  await ann.client.runtime.recreate();
  const unrestored = async () =>
    (await ann.client.packages.list('system')).unrestored.map(({ name }) => name);
  expect(await unrestored()).toEqual(['lost', 'moody']);
  const first = await ann.run('good');
  expect(first.stdout).toBe('good 1\n');
  expect(first.notices.at(-1)).toMatch(/could not restore.*"lost", "moody".*berth-restore\.log/);
  expect(await ann.run('sudo apt-get install ./later-1.deb')).toMatchObject({ exit_code: 0, notices: [] });

  await ann.client.packages.remove(['lost']);
  expect(await unrestored()).toEqual(['moody']);
  await ann.sh('rm sulk');
  expect((await ann.client.packages.install(['moody'])).packages).toMatchObject([{ version: '1' }]);
  await ann.client.runtime.recreate();
  expect(await ann.sh('good; later; moody')).toBe('good 1\nlater 1\nmoody 1');
  expect(await unrestored()).toEqual([]);
});

test('a damaged record is set aside, and new installs last again', async () => {
  const ann = await addUser();
  await make(
    ann,
    'deb one 1; sudo dpkg -i sources/apt/one-1.deb; echo [ | sudo tee /usr/local/.berth/system.json',
  );
  await expect(ann.client.packages.list()).rejects.toMatchObject(refusal('package_failed', 'is damaged'));
  await ann.client.runtime.recreate();
  expect((await ann.run('sudo dpkg -i sources/apt/one-1.deb')).notices.at(-1)).toContain('was damaged');
  await ann.client.runtime.recreate();
  expect(await ann.sh('one')).toBe('one 1');
});

test('a restore that a crash cuts short is finished by the next start, and commands wait for it', async () => {
  const ann = await userInMidRestore();
  await endFromOutside(ann, 'kill', await ann.containerId());
  await expect.poll(async () => (await ann.client.runtime.ensure()).action).toBe('reused');
  const { process_id } = await ann.run('slow; cat; apt-mark showauto libslow', { background: true });
  const written = await ann.tool('process', {
    action: 'write',
    process_id,
    input: 'typed\n',
    close_stdin: true,
  });
  expect(written).toMatchObject({ running: true, stdout: '' });
  await ann.tool('delete_file', { path: 'hang' });
  expect(await ann.tool('process', { action: 'wait', process_id, timeout: 120 })).toMatchObject({
    stdout: 'slow 1\ntyped\nlibslow\n',
  });
});

test('a restore holds up no other restore and no revocation, and a viewer gets none', async () => {
  const [ann, bob] = await Promise.all([userInMidRestore(), userInMidRestore()]);
  await bob.tool('delete_file', { path: 'hang' });
  expect(await bob.sh('slow')).toBe('slow 1');

  const old = await ann.containerId();
  expect(await berth.admin.users.update(ann.name, { role: 'viewer' })).toMatchObject({ pending: [] });
  await expect(docker('inspect', old)).rejects.toThrow(/no such/i);

  expect((await ann.client.packages.list()).unrestored).toMatchObject([{ name: 'slow' }]);
  await expect(ann.client.packages.remove(['slow'])).rejects.toMatchObject(refusal('forbidden', 'viewer'));
  await expect(docker('exec', '--user=0', await ann.containerId(), 'touch', '/usr/local/x')).rejects.toThrow(
    'Read-only',
  );

  await berth.admin.users.update(ann.name, { role: 'operator' });
  await ann.tool('delete_file', { path: 'hang' });
  expect(await ann.sh('slow')).toBe('slow 1');
});

test("Berth's own work runs nothing from /usr/local/bin", async () => {
  const ann = await addUser();
  await make(
    ann,
    `deb one 1; sudo dpkg -i sources/apt/one-1.deb; wheel demo 1.0; echo needle > /usr/local/etc/hay
    for name in apt-get apt-mark dpkg dpkg-deb find pip python3 rg sh sudo; do
      printf '#!/bin/sh\\necho %s >> /root/ran\\n' $name > /usr/local/bin/$name
    done; chmod +x /usr/local/bin/*`,
  );
  await docker('stop', await ann.containerId());
  await ann.client.runtime.recreate();
  expect((await ann.tool('grep_files', { pattern: 'needle', path: '/usr/local/etc' })).matches).toHaveLength(
    1,
  );
  expect((await ann.client.packages.install(['pip:demo', 'one'])).packages).toHaveLength(2);
  expect(await ann.sh('one; python3; cat ran')).toBe('one 1\npython3');
});

test("the box's tools are on every PATH, and read-only", async () => {
  const ann = await addUser();
  mkdirSync(join(berth.dataDir, 'tools/bin'), { recursive: true });
  writeFileSync(join(berth.dataDir, 'tools/bin/boxtool'), '#!/bin/sh\necho box\n', { mode: 0o755 });
  expect(await ann.sh('boxtool; sudo boxtool; bash -lc boxtool')).toBe('box\nbox\nbox');
  expect((await ann.run('sudo touch /opt/tools/x')).stderr).toContain('Read-only');
});

describe('with a daemon that is not root', () => {
  const ordinary = berthRunBy('an ordinary user');

  test('what sudo installed lasts, and its user can be deleted', async () => {
    const ann = await ordinary.addUser();
    await make(ann, 'wheel demo 1.0; deb one 1; sudo dpkg -i sources/apt/*.deb; sudo pip install demo');
    await ann.client.runtime.recreate();
    expect(await ann.sh('one; demo')).toBe('one 1\ndemo 1.0');
    expect((await ann.client.packages.list()).packages).toHaveLength(2);
    expect(await ordinary.admin.users.delete(ann.name)).toEqual({ pending: [] });
  });
});

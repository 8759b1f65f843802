import { hash, randomBytes } from 'node:crypto';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Member } from '../support/berth.ts';
import { labelled } from '../support/docker.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { GitServer } from './git-server.ts';
import { traces } from './traces.ts';

const berth = sharedBerth({ env: { BERTH_EXTRA_APT: 'openssh-server', BERTH_LOG_LEVEL: 'debug' } });
const server = new GitServer();
const TOKEN = `t${randomBytes(16).toString('hex')}`;
let ann: Member;

const setToken = (more = {}) =>
  ann.client.secrets.set('TOKEN', {
    kind: 'sensitive',
    value: TOKEN,
    binaries: ['git'],
    hosts: [server.origin],
    ...more,
  });
const attempt = (workdir: string, line: string) =>
  ann.tool('run_with_secret', { binary: 'git', args: line.split(' '), workdir });
const commit = (folder: string, file: string) =>
  ann.sh(
    `cd ${folder} && echo ${file} > ${file} && git add . && git commit -qm ${file} && git rev-parse HEAD`,
  );
const containers = () => labelled('container', berth.installation());

async function git(workdir: string, line: string) {
  const result = await attempt(workdir, line);
  expect(result, result.stderr).toMatchObject({ exit_code: 0 });
  return result;
}

async function cloned(name: string): Promise<string> {
  const url = await server.addRepository(name);
  await git('~', `clone ${url}`);
  return url;
}

beforeAll(async () => {
  await server.start((await berth.admin.image.status()).image, TOKEN);
  await berth.admin.groups.set('lan', { network_allow: [server.address] });
  await berth.admin.users.create({ username: 'ann', group: 'lan' }).then(({ id }) => {
    ann = new Member(berth, 'ann', id);
  });
  await ann.sh('git config --global user.name t && git config --global user.email t@example.com');
  await setToken();
});
afterAll(() => server.destroy());

describe('git with a token', () => {
  test('clones, pushes, fetches and pulls as usual', async () => {
    await cloned('app');
    const state = 'cd app; git status -sb; git tag; git symbolic-ref refs/remotes/origin/HEAD; cat first';
    expect(await ann.sh(state)).toBe('## trunk...origin/trunk\nv1\nrefs/remotes/origin/trunk\nfirst');

    await ann.sh('cd app && git switch -qc née && mkdir deep');
    const head = await commit('app', 'mine');
    await ann.sh('git -C app tag -am two v2');
    expect((await git('app/deep', 'push -u --follow-tags origin HEAD')).stderr).toContain('[new branch]');
    expect(await server.sh('git -C app.git rev-parse née v2^{}')).toBe(`${head}\n${head}`);
    expect(await ann.sh('git -C app rev-parse @{upstream}')).toBe(head);

    await ann.sh('git -C app switch -q trunk');
    await commit('app', 'local');
    await server.commit('app', 'theirs');
    await server.sh('git -C app.git branch -D née');
    expect(await attempt('app', 'push')).toMatchObject({
      exit_code: 1,
      stderr: expect.stringContaining('rejected'),
    });
    await git('app', 'pull --rebase --prune');
    await git('app', 'push');
    expect(await server.sh('git -C app.git log --format=%s')).toBe('local\ntheirs\nfirst');
    expect(await ann.sh('cd app; git status -sb; git branch -r --list "*/n*"; git fsck --no-dangling')).toBe(
      '## trunk...origin/trunk',
    );
  });

  test('makes a shallow clone of a tag or a branch, deepens it, and lists a remote', async () => {
    const url = await server.addRepository('deep');
    await server.commit('deep', 'second');
    await git('~', `clone -b v1 ${url} old`);
    expect(await ann.sh('ls old')).toBe('first');
    await git('~', `clone --depth 1 -o up ${url} new`);
    expect(await ann.sh('git -C new log --format=%s')).toBe('second');
    await git('new', 'fetch --unshallow');
    expect(await ann.sh('git -C new log --format=%s')).toBe('second\nfirst');
    expect((await git('~', `ls-remote --tags ${url}`)).stdout).toMatch(/^\w{40}\trefs\/tags\/v1\n$/);
  });

  test('leaves nothing of a failed clone, and is what fetch_repo points to', async () => {
    expect((await attempt('~', `clone ${server.origin}/absent.git`)).exit_code).toBe(128);
    expect(await ann.list('~')).not.toContain('absent');
    await expect(ann.tool('fetch_repo', { url: `${server.origin}/any.git` })).rejects.toThrow(
      'run_with_secret',
    );
  });

  test.each(['moved', 'later'])('sends no token after a redirect to another host (%s)', async (way) => {
    expect((await attempt('~', `ls-remote ${server.origin}/${way}/any.git`)).exit_code).toBe(128);
    const log = `/tmp/requests-${server.ports.other}`;
    expect(await server.sh(`sort -u ${log}; rm ${log}`)).toBe('anonymous');
  });

  test("runs nothing of the workspace's beside the token", async () => {
    await cloned('trap');
    await commit('trap', 'mine');
    await ann.put(
      'spy',
      '#!/bin/sh\necho "$(cat /proc/sys/kernel/random/boot_id) $(readlink /proc/self/ns/pid)" >> /root/spied\n',
    );
    const keys =
      'credential.helper core.askPass core.sshCommand core.fsmonitor core.alternateRefsCommand remote.origin.receivepack remote.origin.uploadpack';
    await ann.sh(`chmod +x spy; cd trap; git init -q --bare ~/alternate; echo ~/alternate/objects > .git/objects/info/alternates
      for hook in pre-push reference-transaction post-merge pre-auto-gc; do cp ~/spy .git/hooks/$hook; done
      for name in git-remote-http git-credential-cache ssh; do cp ~/spy /usr/local/bin/$name; done
      for key in ${keys}; do git config $key ~/spy; git -C ~/alternate config $key ~/spy; done
      git config http.proxy http://${server.address}:${server.ports.other}; git config --global http.proxy http://${server.address}:${server.ports.other}`);
    await git('trap', 'push');
    await server.commit('trap', 'theirs');
    await git('trap', 'pull');
    await ann.sh('git config --global --unset http.proxy; rm /usr/local/bin/{git-*,ssh}');
    // The hooks of the last step did run, and only in the user's own container.
    expect(await ann.sh('sort -u spied')).toBe(await ann.sh('rm spied; ./spy; cat spied'));
    expect(await server.sh(`ls /tmp/requests-*`)).toBe(`/tmp/requests-${server.ports.web}`);

    await ann.sh(
      `git -C trap config url.http://${server.address}:${server.ports.other}/.pushInsteadOf ${server.origin}/`,
    );
    await expect(attempt('trap', 'push')).rejects.toMatchObject(refusal('forbidden', 'only to'));
  });

  test('has the token in no file, command line, environment or log, during a run or after', async () => {
    await cloned('slow');
    await commit('slow', 'mine');
    const hook = 'touch /tmp/waiting; while [ -e /tmp/waiting ]; do sleep .05; done';
    await server.sh(
      `cd slow.git/hooks; printf '#!/bin/sh\n%s\n' '${hook}' > pre-receive; chmod +x pre-receive`,
    );
    const pushing = git('slow', 'push');
    await server.sh('timeout 60 sh -c "until [ -e /tmp/waiting ]; do sleep .05; done"');

    const ids = await containers();
    expect(ids).toHaveLength(2);
    const seen = await traces(ids);
    await server.sh('rm /tmp/waiting');
    await pushing;
    expect(await containers()).toHaveLength(1);

    expect(seen).toContain('git-remote-http');
    if (process.getuid() === 0) expect(seen).toContain('GIT_OBJECT_DIRECTORY=');
    const forms = [TOKEN, btoa(TOKEN).slice(0, 40), btoa(`x-access-token:${TOKEN}`)];
    for (const form of forms) expect((seen + berth.output).includes(form)).toBe(false);
    const search = await execa('grep', ['-rlFf', '-', berth.dataDir], {
      input: forms.join('\n'),
      reject: false,
    });
    expect(search).toMatchObject({ exitCode: 1, stdout: '' });

    const [entry] = (await berth.admin.audit({ event: 'secret_used' })).entries;
    const host_hash = hash('sha256', server.origin).slice(0, 8);
    expect(entry).toMatchObject({
      actor: 'ann',
      details: { binary: 'git', agent: 'assistant', variables: ['TOKEN'], host_hash },
    });
  });
});

test('git with an SSH key reaches only a server whose key is pinned', async () => {
  await server.addRepository('ssh');
  await server.sh(
    'for name in key host; do ssh-keygen -qt ed25519 -N "" -f $name; done; ssh-keygen -qt ed25519 -N secret -f locked',
  );
  const host = `${server.address}:${server.ports.ssh}`;
  const setKey = async (key: string, pinned: string) =>
    ann.client.secrets.set('KEY', {
      kind: 'sensitive',
      value: (await server.sh(`cat ${key}`)).replaceAll('\n', '\r\n'),
      binaries: ['git'],
      hosts: [host],
      agents: ['assistant'],
      host_keys: [await server.sh(`cat ${pinned}.pub`)],
    });
  await expect(setKey('locked', 'host')).rejects.toThrow('passphrase');
  await setKey('key', 'locked');
  const clone = `clone ssh://root@${host}/srv/ssh.git`;
  expect(await attempt('~', clone)).toMatchObject({
    exit_code: 128,
    stderr: expect.stringContaining('pinned with'),
  });
  await setKey('key', 'host');
  await git('~', clone);
  const head = await commit('ssh', 'mine');
  await git('ssh', 'push');
  expect(await server.sh('git -C ssh.git rev-parse trunk')).toBe(head);
});

test('a run is refused, and audited, without a grant, a scope, a subcommand or a network', async () => {
  const args = ['ls-remote', `${server.origin}/any.git`];
  const body = JSON.stringify({ binary: 'git', args });
  await setToken({ agents: ['assistant'] });
  const headers = { 'x-berth-user': 'ann', 'x-berth-agent': 'researcher' };
  expect(await (await berth.fetch('POST', '/v1/tools/run_with_secret', { body, headers })).text()).toContain(
    'is granted to',
  );
  await expect(attempt('~', 'clone https://git.test/a')).rejects.toMatchObject(
    refusal('forbidden', 'only to'),
  );
  await expect(attempt('~', 'credential fill')).rejects.toMatchObject(
    refusal('forbidden', 'must begin with'),
  );
  await expect(ann.tool('run_with_secret', { binary: './git' })).rejects.toMatchObject(refusal('not_found'));
  await expect(attempt('/tmp', 'fetch')).rejects.toMatchObject(refusal('invalid_input', 'only the home'));
  const bob = await berth.addUser();
  await expect(bob.tool('run_with_secret', { binary: 'git', args })).rejects.toThrow('There is no secret');
  await berth.admin.users.update(bob.name, { group: 'restricted' });
  await expect(bob.tool('run_with_secret', { binary: 'git', args })).rejects.toThrow('no network');
  await berth.admin.users.delete(bob.name);
  const { entries } = await berth.admin.audit({ event: 'secret_refused', user: 'ann' });
  expect(entries.map(({ details }) => details)).toContainEqual(
    expect.objectContaining({ agent: 'researcher' }),
  );
  expect(JSON.stringify(entries)).not.toMatch(/git\.test|http:/);
});

test("gh's requests are signed by a relay, and gh has neither the token nor the workspace's git", async () => {
  await cloned('hub');
  await setToken({ binaries: ['git', 'gh'] });
  // A shell in gh's place can do all that gh could be talked into.
  await berth.admin.secrets.binaries.set('gh', { path: '/usr/bin/dash', subcommands: null });
  const script = `for host in $GH_HOST $GH_HOST:${server.ports.other}; do
      curl -so /dev/null -w '%{http_code} ' --unix-socket $GH_CONFIG_DIR/relay http://$host/hub.git/HEAD; done
    git remote; env; cat /proc/[0-9]*/environ /proc/$PPID/fd/0 $GH_CONFIG_DIR/*`;
  const { stdout } = await ann.tool('run_with_secret', {
    binary: 'gh',
    args: ['-c', script],
    workdir: 'hub',
  });
  expect(stdout).toMatch(/^200 502 \w+=/);
  expect(stdout).not.toContain('[REDACTED]');
});

test('a fetched page is scrubbed, also where it is cut into parts', async () => {
  await server.sh(`(printf %19990s | tr ' ' .; echo ${TOKEN}; seq 9) > page`);
  const url = `${server.origin}/page`;
  const first = await ann.tool('web_fetch', { url });
  const second = await ann.tool('web_fetch', { url, offset: first.next_offset });
  expect(first.content + second.content).toMatch(/^\.+\[REDACTED\]\n1\n/);
});

describe('a binary that an admin registers', () => {
  const value = `s${randomBytes(8).toString('hex')}`;
  const run = (script: string, more = {}) =>
    ann.tool('run_with_secret', { binary: 'sh', args: ['-c', script, '$HOME; *'], ...more });

  beforeAll(async () => {
    const definition = '--path /usr/bin/dash --any-arguments --variable PASS --host-variable WHERE';
    expect((await berth.cli(['secret', 'binary', 'set', 'sh', ...definition.split(' ')])).stderr).toBe('');
    await ann.client.secrets.set('PLAIN', { kind: 'variable', value: 'plain' });
    await ann.client.secrets.set('MINE', { kind: 'sensitive', value, binaries: ['sh'], hosts: ['db.test'] });
  });

  test('gets its secret and its arguments as they are, in the clean image with an empty home', async () => {
    await ann.sh('mkdir work; touch /usr/local/bin/mine');
    const script =
      'echo "$0|$PASS|$WHERE|$PLAIN|$(ls -A ~ /usr/local/bin 2>/dev/null | grep -v [:])"; cat > note; touch /etc/x';
    expect(await run(script, { workdir: 'work', stdin: 'in' })).toMatchObject({
      stdout: '$HOME; *|[REDACTED]|db.test||\n',
      stderr: expect.stringContaining('Read-only'),
    });
    expect(await ann.get('work/note')).toBe('in');
    expect((await ann.tool('list_items', { type: 'secrets' })).items).toContainEqual({
      name: 'MINE',
      binaries: ['sh'],
      hosts: ['db.test'],
    });
  });

  test('ends at its timeout, and when its secret is deleted', async () => {
    await expect(ann.client.secrets.binaries.set('sh', { timeout: 1 })).rejects.toMatchObject(
      refusal('forbidden'),
    );
    await expect(berth.admin.secrets.binaries.set('sh', { path: '/root/sh' })).rejects.toThrow(
      'in the image',
    );
    await berth.admin.secrets.binaries.set('sh', { timeout: 1 });
    expect(await run('sleep 600')).toMatchObject({ timed_out: true, exit_code: null });
    await berth.admin.secrets.binaries.set('sh', { timeout: 600 });
    const running = run('touch begun; sleep 600').catch((error) => error);
    await ann.sh('until [ -e begun ]; do sleep .02; done');
    await ann.client.secrets.delete('MINE');
    expect(await running).toMatchObject(refusal('forbidden', 'deleted'));
    expect(await containers()).toHaveLength(1);
  });
});

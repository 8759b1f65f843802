import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allowedArguments } from '../../src/secrets/arguments.ts';
import { parseAddress } from '../../src/secrets/git/address.ts';
import { parseGit } from '../../src/secrets/git/command.ts';
import { stateSchema } from '../../src/secrets/git/state.ts';
import { hostOf } from '../../src/secrets/hosts.ts';

test.each([
  ['https://GitHub.com:443/a/b.git', 'github.com', 'https://github.com/a/b.git'],
  ['https://me@git.test:8443/b', 'git.test:8443', 'https://git.test:8443/b'],
  ['http://git.test/b', 'http://git.test', 'http://git.test/b'],
  ['git@git.test:a/b.git', 'git.test', 'git@git.test:a/b.git'],
  ['ssh://me@git.test:2222/~/b', 'git.test:2222', 'ssh://me@git.test:2222/~/b'],
  ['ssh://git.test:22/b', 'git.test', 'ssh://git@git.test/b'],
])('%s is on %s', (text, host, url) => {
  expect(parseAddress(text)).toMatchObject({ host, url });
  expect(hostOf(host)).toBe(host);
});

test.each([
  'https://me:token@git.test/b',
  'https://git.test\\@other.test/b',
  'https://git.test#@other.test/b',
  'https://git.test/b\nhost=other.test',
  'ssh://-oProxyCommand=x/b',
  'git.test:-b',
  'ext::sh -c x',
  'fd::3',
  'file:///root/b',
  'git://git.test/b',
  '../b',
])('%s is no address for a secret', (text) => {
  expect(() => parseAddress(text)).toThrow(/Expected a remote|holds a password/);
});

test('the host that is checked is the host of the address that git gets', () => {
  const part = fc.constantFrom('a.test', 'b.test', '@', ':', '/', '\\', '#', '?', '%2f', '8', '.');
  let accepted = 0;
  fc.assert(
    fc.property(fc.array(part, { maxLength: 6 }), (parts) => {
      let address: ReturnType<typeof parseAddress>;
      try {
        address = parseAddress(`https://${parts.join('')}/r`);
      } catch {
        return;
      }
      accepted++;
      expect(address.url.split('/')[2]).toBe(address.host);
      expect(new URL(address.url).host).toBe(address.host);
    }),
  );
  expect(accepted).toBeGreaterThan(10);
});

test("git's options are read as git reads them", () => {
  expect(parseGit(['push', 'origin', '-fu', '-oci.skip', '--force-with-lease=main', 'main'])).toMatchObject({
    remote: 'origin',
    operands: ['main'],
    options: [
      { name: '--force' },
      { name: '--set-upstream' },
      { name: '--push-option', value: 'ci.skip' },
      { name: '--force-with-lease', value: 'main' },
    ],
  });
  expect(parseGit(['pull', '--rebase', '--depth', '1'])).toMatchObject({
    remote: null,
    options: [{ name: '--depth', value: '1' }],
    integrate: ['--rebase'],
  });
});

test.each([
  '-c a=b push',
  'push -v',
  'push -uv',
  'push --receive-pack=x',
  'push --rec=x',
  'push --repo=x',
  'fetch --upload-pack x',
  'fetch -- --upload-pack=x',
  'fetch --recurse-submodules',
  'clone --template=x a',
  'clone -c a=b a',
  'config --list',
])('git %s is refused', (line) => {
  expect(() => parseGit(line.split(' '))).toThrow(/not allowed|Expected one of|begin with a dash/);
});

test('of the settings that a workspace offers, only those about refs pass', () => {
  const keys = [
    'core.sshcommand',
    'remote.o.url',
    'remote.o.proxy',
    'remote.o.uploadpack',
    'push.gpgsign',
    'remote.o.fetch',
  ];
  const repository = {
    objects: '/root/r/.git/objects',
    format: 'sha1',
    head: 'ref: refs/heads/é',
    refs: {},
    shallow: [],
  };
  const parse = (more) =>
    stateSchema.parse({
      url: '',
      remote: 'o',
      clone: null,
      repository: { ...repository, settings: [], ...more },
    });
  expect(parse({ settings: keys.map((key) => [key, 'x']) }).repository.settings).toEqual([
    ['remote.o.fetch', 'x'],
  ]);
  expect(() => parse({ objects: '/tmp/objects' })).toThrow();
  expect(() => parse({ refs: { 'refs/a\nb': '0'.repeat(40) } })).toThrow();
});

test('psql cannot be pointed at another host by its arguments', () => {
  const psql = (...args) => allowedArguments({ name: 'psql' }, args);
  expect(psql('-Atc', "select 1 where host = 'x'", 'app').slice(2)).toEqual([
    '--no-align',
    '--tuples-only',
    "--command=select 1 where host = 'x'",
    '--',
    'app',
  ]);
  for (const args of [
    ['-h', 'x'],
    ['-Ahx'],
    ['--ho=x'],
    ['-p1'],
    ['host=x'],
    ['-d', 'postgres://x'],
    ['-E'],
  ]) {
    expect(() => psql(...args)).toThrow(/not allowed|name alone/);
  }
});

test('verbose and denied flags are refused in every spelling', () => {
  const tool = (...args) => allowedArguments({ name: 'tool', denied_flags: ['--endpoint', '-H'] }, args);
  for (const word of ['-v', '-vvv', '--verbose', '--verb', '-debug', '--trace-ascii', '--end=x', '-sH']) {
    expect(() => tool('list', word)).toThrow('not allowed');
  }
  const fine = ['list', '--version', '-d', '--title', '-- verbose', 'Hello'];
  expect(tool(...fine)).toEqual(fine);
});

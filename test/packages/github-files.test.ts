import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { execaSync } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { refusal } from '../support/fixtures.ts';
import { type Publication, sha256 } from './github-server.ts';
import { type Entries, elf, installer, specs, tar, tarGz, zip } from './github-support.ts';

const ASSET = 'tool-linux-amd64';
const XZ = 'import lzma, sys; print(lzma.compress(sys.stdin.buffer.read(), preset=0).hex())';
const xz = (input: Buffer) =>
  Buffer.from(execaSync('python3', ['-I', '-S', '-c', XZ], { input }).stdout, 'hex');
const link = (linkpath: string) => ({ type: 'SymbolicLink' as const, linkpath });

async function offered(files: Record<string, Buffer | string>, options?: Publication) {
  const box = await installer();
  box.github.publish('acme/tool', 'v1', files, options);
  const install = () => box.tools.install(specs('acme/tool'), box.operation);
  async function expectRefusal(code: string, words: string) {
    await expect(install()).rejects.toMatchObject(refusal(code, words));
    expect(box.entries()).toEqual([0, 0, 0]);
    expect(readdirSync(box.root).sort()).toEqual(['staging', 'tools']);
  }
  return { ...box, install, expectRefusal };
}

describe('formats', () => {
  const mark = randomBytes(120_000).toString('hex');
  const files = { 'tool-1/README': Buffer.from('Read me'), 'tool-1/tool': elf(mark) };

  test.each([
    ['', () => elf(mark)],
    ['.gz', () => gzipSync(elf(mark))],
    ['.xz', () => xz(elf(mark))],
    ['.tar', () => tar(files)],
    ['.tar.gz', () => tarGz(files)],
    ['.tar.xz', () => xz(tar(files))],
    ['.zip', () => zip(files)],
    ['.tgz', () => tar(files)],
  ])('installs from "%s"', async (ending, pack) => {
    const box = await offered({ [ASSET + ending]: await pack() });
    await box.install();
    expect(box.commands()).toEqual({ tool: mark });
  });

  test.each([
    ['.tar', () => tar(files)],
    ['.tar.gz', () => tarGz(files)],
    ['.tar.xz', () => xz(tar(files))],
    ['.zip', () => zip(files)],
  ])('refuses a %s that was cut short', async (ending, pack) => {
    const box = await offered({ [ASSET + ending]: (await pack()).subarray(0, 100_000) });
    await box.expectRefusal('verification_failed', 'is damaged');
  });

  test('refuses a ZIP whose checksum is wrong', async () => {
    const archive = await zip(files);
    const checksumAt = archive.lastIndexOf('PK\x01\x02') + 16;
    archive[checksumAt] ^= 1;
    const box = await offered({ [`${ASSET}.zip`]: archive });
    await box.expectRefusal('verification_failed', 'is damaged');
  });

  test('names what the release has when nothing fits', async () => {
    const box = await offered({ [`${ASSET}.tar.zst`]: 'x' });
    await box.expectRefusal('not_found', `${ASSET}.tar.zst`);
  });
});

describe('archives', () => {
  test('keeps the tree, readable by all, and links only its top programs', async () => {
    const umask = process.umask(0o077);
    onTestFinished(() => void process.umask(umask));
    const archive = tarGz({
      './': { type: 'Directory' },
      './t/bin/tool': { content: elf('main'), mode: 0o4750 },
      './t/bin/alias': link('tool'),
      './t/bin/twin': { type: 'Link', linkpath: './t/bin/tool' },
      './t/install.sh': { content: Buffer.from('#!/bin/sh'), mode: 0o755 },
      './t/libtool.so.1': elf('library', { type: 3 }),
      './t/libexec/helper': elf('helper'),
      './t/share/data': 'data',
      './t/share/up': link('..'),
      './t/pipe': { type: 'FIFO' },
    });
    const box = await offered({ [`${ASSET}.tar.gz`]: archive });
    await box.install();

    expect(box.commands()).toEqual({ tool: 'main', alias: 'main', twin: 'main' });
    const top = join(realpathSync(join(box.folder, 'bin/tool')), '../..');
    const paths = ['bin/tool', 'share/data', 'share', '../..', '../../..', '../../../../bin'];
    expect(paths.map((path) => statSync(join(top, path)).mode & 0o7777)).toEqual([
      0o755, 0o644, 0o755, 0o755, 0o755, 0o755,
    ]);
    expect(readFileSync(join(top, 'share/data'), 'utf8')).toBe('data');
    expect(existsSync(join(top, 'pipe'))).toBe(false);
  });

  test('keeps the links of a ZIP', async () => {
    const box = await offered({ [`${ASSET}.zip`]: await zip({ tool: elf('main') }, { alias: 'tool' }) });
    await box.install();
    expect(box.commands()).toEqual({ tool: 'main', alias: 'main' });
  });

  test.each<[string, Entries, string]>([
    ['a path that climbs', { '../../../../stray': 'x' }, 'outside'],
    ['a link that climbs', { out: link('../..') }, 'outside'],
    ['an absolute link', { out: link('/opt/tools') }, 'outside'],
    ['a hard link that climbs', { out: { type: 'Link', linkpath: '../x' } }, 'outside'],
    ['a file below a link', { here: link('.'), 'here/x': 'x' }, 'damaged'],
  ])('refuses %s', async (_, entries, words) => {
    const box = await offered({ [`${ASSET}.tar.gz`]: tarGz({ tool: elf(), ...entries }) });
    await box.expectRefusal('verification_failed', words);
  });

  test('a link cannot climb by way of another', async () => {
    const box = await offered({
      [`${ASSET}.tar.gz`]: tarGz({ tool: elf(), here: link('.'), up: link('here/..') }),
    });
    await box.install();
    const top = join(realpathSync(join(box.folder, 'bin/tool')), '..');
    expect(realpathSync.native(join(top, 'up'))).toBe(top);
  });

  const big = { tool: elf('x'.repeat(200_000)) };
  test.each([
    ['githubAssetBytes', '', () => big.tool],
    ['githubUnpackedBytes', '.gz', () => gzipSync(big.tool)],
    ['githubUnpackedBytes', '.tar.xz', () => xz(tar(big))],
    ['githubUnpackedBytes', '.zip', () => zip(big)],
    ['githubEntries', '.tar.gz', () => tarGz({ ...big, a: '', b: '' })],
    ['githubEntries', '.tar.gz', () => tarGz({ 'a/b/c/tool': elf() })],
  ] as const)('holds to %s for "%s"', async (limit, ending, pack) => {
    const usual = LIMITS[limit];
    onTestFinished(() => void Object.assign(LIMITS, { [limit]: usual }));
    Object.assign(LIMITS, { [limit]: 2 });
    const box = await offered({ [ASSET + ending]: await pack() });
    await box.expectRefusal('too_large', 'in a container');

    Object.assign(LIMITS, { [limit]: usual });
    await expect(box.install()).resolves.toHaveLength(1);
  });
});

describe('programs', () => {
  test.each([
    ['another processor', elf('', { machine: 183 })],
    ['not a 64-bit', elf('', { bits: 1 })],
    ['another system', elf('', { abi: 9 })],
    ['not a program', elf('', { type: 1 })],
    ['ld-musl', elf('', { loader: '/lib/ld-musl-x86_64.so.1' })],
    ['cut short', elf().subarray(0, 80)],
    ['no Linux program', '#!/bin/sh\n'],
  ])('refuses with "%s"', async (words, content) => {
    await (await offered({ [ASSET]: content })).expectRefusal('verification_failed', words);
  });

  test("installs for the engine's architecture", async () => {
    const { github, tools, operation, commands } = await installer({ architecture: 'aarch64' });
    const arm = elf('arm', { machine: 183, loader: '/lib/ld-linux-aarch64.so.1' });
    github.publish('acme/tool', 'v1', { [ASSET]: elf('amd'), 'tool-linux-arm64': arm });
    await tools.install(specs('acme/tool'), operation);
    expect(commands()).toEqual({ tool: 'arm' });
  });
});

describe('SHA-256', () => {
  const program = elf('one');
  const [right, wrong] = [sha256(program), sha256('other')];
  const noDigest = { digest: null };

  test.each([
    ["GitHub's digest", {}, {}],
    ['checksums.txt', { 'checksums.txt': `\ufeff${right}  ${ASSET}\r\n` }, noDigest],
    [`${ASSET}.sha256`, { [`${ASSET}.sha256`]: Buffer.from(`\ufeff${right}`, 'utf16le') }, noDigest],
  ])('is verified by %s', async (source, more, options) => {
    const box = await offered({ [ASSET]: program, ...more }, options);
    expect(await box.install()).toMatchObject([{ sha256: right, verified_by: source }]);
  });

  test.each([
    ["GitHub's digest", {}, { digest: `sha256:${wrong}` }],
    ['SHA256SUMS', { SHA256SUMS: `${wrong}  ${ASSET}` }, noDigest],
  ])('a mismatch with %s installs nothing', async (source, more, options) => {
    await (await offered({ [ASSET]: program, ...more }, options)).expectRefusal(
      'verification_failed',
      source,
    );
  });

  test('with none published, says so and records the hash', async () => {
    const box = await offered({ [ASSET]: program, 'checksums.txt': `${wrong}  other` }, noDigest);
    await box.install();
    expect(box.lines.join('\n')).toContain('unverified');
    expect(await box.restart().list()).toMatchObject([{ sha256: right, verified_by: null }]);
  });

  test('a checksum file that cannot be fetched stops the install', async () => {
    const box = await offered({ [ASSET]: program, SHA256SUMS: `${right}  ${ASSET}` }, noDigest);
    box.github.instead.files = (request, response) =>
      request.url === '/0' ? response.end(program) : response.writeHead(500).end();
    await box.expectRefusal('source_unavailable', '500');
  });

  test.each([
    ['source_unavailable', program.subarray(0, -1)],
    ['too_large', Buffer.concat([program, program])],
  ])('an unverified download of the wrong length gives %s', async (code, sent) => {
    const box = await offered({ [ASSET]: program }, noDigest);
    box.github.instead.files = (_, response) => response.end(sent);
    await box.expectRefusal(code, 'bytes');
  });
});

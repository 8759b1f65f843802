import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { pickAsset } from '../../src/packages/github/assets.ts';
import { checksumFiles, hashesFor } from '../../src/packages/github/checksums.ts';
import { type Architecture, architectureOf, commandName } from '../../src/packages/github/platform.ts';
import { isNewer, looksPrerelease, newest } from '../../src/packages/github/versions.ts';

const named = (names: string[]) => names.map((name) => ({ name }));
const pick = (names: string[], repository: string, architecture: Architecture) =>
  pickAsset(named(names), repository, architecture)?.name;

describe('picking an asset', () => {
  // The repository, the builds for amd64 and for arm64, and the rest of the release.
  test.each([
    [
      'bun',
      'bun-linux-x64.zip',
      'bun-linux-aarch64.zip',
      'bun-linux-x64-baseline.zip bun-linux-x64-musl.zip bun-linux-x64-profile.zip bun-linux-aarch64-musl.zip SHASUMS256.txt',
    ],
    [
      'delta',
      'delta-0.13.0-x86_64-unknown-linux-gnu.tar.gz',
      'delta-0.13.0-aarch64-unknown-linux-gnu.tar.gz',
      'delta-0.13.0-x86_64-unknown-linux-musl.tar.gz delta-0.13.0-i686-unknown-linux-gnu.tar.gz delta-0.13.0-arm-unknown-linux-gnueabihf.tar.gz git-delta-musl_0.13.0_amd64.deb',
    ],
    [
      'zoxide',
      'zoxide-0.9.7-x86_64-unknown-linux-musl.tar.gz',
      'zoxide-0.9.7-aarch64-unknown-linux-musl.tar.gz',
      'zoxide-0.9.7-aarch64-linux-android.tar.gz',
    ],
    [
      'jq',
      'jq-linux-amd64',
      'jq-linux-arm64',
      'jq-linux-armhf jq-linux-i386 jq-macos-arm64 jq-1.7.1.tar.gz jq-windows-amd64.exe sha256sum.txt',
    ],
    ['jq', 'jq-linux64', undefined, 'jq-linux32 jq-osx-amd64 jq-win64.exe jq-1.6.zip'],
    [
      'yq',
      'yq_linux_amd64.tar.gz',
      'yq_linux_arm64.tar.gz',
      'yq_linux_amd64 yq_linux_arm yq_freebsd_amd64.tar.gz checksums',
    ],
    [
      'trivy',
      'trivy_0.48.3_Linux-64bit.tar.gz',
      'trivy_0.48.3_Linux-ARM64.tar.gz',
      'trivy_0.48.3_Linux-32bit.tar.gz trivy_0.48.3_Linux-64bit.deb trivy_0.48.3_Linux-64bit.tar.gz.sig trivy_0.48.3_macOS-64bit.tar.gz',
    ],
    [
      'protobuf',
      'protoc-25.2-linux-x86_64.zip',
      'protoc-25.2-linux-aarch_64.zip',
      'protoc-25.2-linux-x86_32.zip protoc-25.2-linux-s390_64.zip protoc-25.2-linux-ppcle_64.zip protobuf-25.2.tar.gz',
    ],
    [
      'hugo',
      'hugo_0.126.2_linux-amd64.tar.gz',
      'hugo_0.126.2_linux-arm64.tar.gz',
      'hugo_extended_0.126.2_linux-amd64.tar.gz hugo_0.126.2_Linux-64bit.tar.gz',
    ],
    [
      'odin',
      'odin-ubuntu-amd64-dev-2025-03.zip',
      undefined,
      'odin-macos-amd64-dev-2025-03.zip odin-macos-arm64-dev-2025-03.zip',
    ],
    [
      'cargo-binstall',
      'cargo-binstall-x86_64-unknown-linux-gnu.tgz',
      undefined,
      'cargo-binstall-x86_64-unknown-linux-gnu.full.tgz',
    ],
    ['tool', 'tool.x86_64', 'tool.aarch64', 'tool.arm tool.win32.exe tool-server.x86_64'],
    [
      'tool',
      'tool-v1.2.linux.amd64.gz',
      'tool-v1.2.linux.arm64.tar.xz',
      'tool-linux-amd64-v3.tar.gz tool-linux-amd64.sbom.json.gz tool-linux-amd64.AppImage tool-linux-arm64.tar.zst',
    ],
    ['android-tools', 'android-tools-linux-x64.zip', undefined, 'android-tools-linux-x64-debug.tar.gz'],
  ])('%s: %s', (repository, amd64, arm64, rest) => {
    const names = [...rest.split(' '), amd64, ...(arm64 ? [arm64] : [])];
    expect([pick(names, repository, 'amd64'), pick(names, repository, 'arm64')]).toEqual([amd64, arm64]);
  });

  const CPUS = { amd64: ['x86_64', 'amd64', 'x64', 'x86-64'], arm64: ['aarch64', 'arm64', 'aarch_64'] };
  const USABLE = ['', '.gz', '.zip', '.tar.gz', '.tgz', '.tar.xz'];
  const architecture = fc.constantFrom<Architecture>('amd64', 'arm64');
  const asset = fc
    .record({
      version: fc.constantFrom('', '1.2.3', 'v10.64.0', '2.0.0-rc1'),
      system: fc.oneof(
        fc.constant('linux'),
        fc.constantFrom('darwin', 'windows', 'freebsd', 'linux-android'),
      ),
      cpu: fc.constantFrom(...CPUS.amd64, ...CPUS.arm64, '386', 'x86', 'armv7', 'arm', 'riscv64', 'ppc64le'),
      libc: fc.constantFrom('', 'gnu', 'musl'),
      ending: fc.constantFrom(...USABLE, '.deb', '.rpm', '.tar.gz.sig', '.sbom', '.sha256', '.pkg.tar.xz'),
      separator: fc.constantFrom('-', '_', '.'),
      cpuFirst: fc.boolean(),
      upper: fc.boolean(),
    })
    .map((parts) => {
      const platform = parts.cpuFirst ? [parts.cpu, parts.system] : [parts.system, parts.cpu];
      const name =
        ['tool', parts.version, ...platform, parts.libc].filter(Boolean).join(parts.separator) + parts.ending;
      return { ...parts, name: parts.upper ? name.toUpperCase() : name };
    });

  test('picks a usable build exactly when there is one', () => {
    fc.assert(
      fc.property(fc.array(asset, { maxLength: 30, size: 'max' }), architecture, (assets, wanted) => {
        const usable = assets.filter(
          ({ system, cpu, ending }) =>
            system === 'linux' && CPUS[wanted].includes(cpu) && USABLE.includes(ending),
        );
        const picked = assets.filter((one) => pickAsset([one], 'tool', wanted));
        expect(picked).toEqual(usable);
        expect(usable.length > 0 ? usable : [undefined]).toContain(pickAsset(assets, 'tool', wanted));
      }),
    );
  });

  test('the order of the listing plays no part', () => {
    const names = fc.array(
      fc.oneof(
        asset.map(({ name }) => name),
        fc.string(),
      ),
      { maxLength: 30, size: 'max' },
    );
    fc.assert(
      fc.property(names, architecture, (listing, wanted) => {
        expect(pick(listing.toReversed(), 'tool', wanted)).toBe(pick(listing, 'tool', wanted));
      }),
    );
  });
});

test.each([
  ['yq_linux_amd64', 'yq', 'yq'],
  ['shfmt_v3.8.0_linux_amd64', 'sh', 'shfmt'],
  ['docker-compose-linux-x86_64', 'compose', 'docker-compose'],
  ['codex-x86_64-unknown-linux-musl', 'codex', 'codex'],
  ['jq-linux64', 'jq', 'jq'],
  ['linux-amd64', 'tool', 'tool'],
  ['python3.13', 'python', 'python3.13'],
  ['arm-none-eabi-gcc', 'toolchain', 'arm-none-eabi-gcc'],
])('the file %s of %s is the command %s', (file, repository, command) => {
  expect(commandName(file, repository)).toBe(command);
});

test("an architecture may be spelt as Node's, Docker's or uname's", () => {
  expect(['x64', 'x86_64', 'aarch64', 'arm64'].map(architectureOf)).toEqual([
    'amd64',
    'amd64',
    'arm64',
    'arm64',
  ]);
  expect(() => architectureOf('armv7l')).toThrow('amd64 or arm64');
});

describe('versions', () => {
  test('a tag can say that it is a pre-release', () => {
    const early = [
      'v1.0.0-rc1',
      '1.8.0rc1',
      'v2.0.0-beta.2',
      '3.13.0a4',
      'nightly',
      'nightly-2025.01.02',
      'v1.0-DEV',
    ];
    const stable = ['v1.0.0', 'jq-1.7', 'pre-commit-4.0.1', 'v1.30.2+k3s1', '2025-01-06', 'v1.2.3-1', '3.5a'];
    expect([...early, ...stable].filter(looksPrerelease)).toEqual(early);
  });

  test('versions outrank dates', () => {
    const tags = [
      '0.9',
      'v1.0.0-beta.2',
      'v1.0.0-rc9',
      'v1.0.0-rc10',
      'v1.0.0',
      '1.9.0',
      'v1.10.0',
      '2025.01.02',
    ];
    fc.assert(
      fc.property(fc.shuffledSubarray(tags, { minLength: 1 }), (published) => {
        const releases = published.map((tag, day) => ({ tag, date: `2025-01-0${day + 1}` }));
        expect(newest(releases)?.tag).toBe(tags.findLast((tag) => published.includes(tag)));
      }),
    );
  });

  test.each([
    ['r9', 'r10'],
    ['zebra', 'aardvark'],
    ['v1.30.2+k3s1', 'v1.30.2+k3s2'],
  ])('%s and %s go by date', (first, second) => {
    const [a, b] = [
      { tag: first, date: '2025-01-01' },
      { tag: second, date: '2025-01-02' },
    ];
    expect([isNewer(b, a), isNewer(a, b)]).toEqual([true, false]);
  });
});

describe('checksum files', () => {
  const [ours, other] = ['a'.repeat(64), 'b'.repeat(64)];

  test("are found by their usual names, without other assets' own", () => {
    const found = [
      't.tar.gz.sha256',
      't.sha256sum',
      'checksums-linux.txt',
      't_1.0_checksums.txt',
      'SHA256SUMS',
      'SHASUMS256.txt',
      'sha256.sum',
    ];
    const rest = ['t.tar.gz', 'u.zip', 'u.zip.sha256', 'checksums.txt.sig', 'SHA256SUMS.asc', 'SHA512SUMS'];
    expect(checksumFiles(named([...rest, ...found]), 't.tar.gz')).toEqual(named(found));
  });

  test.each([
    ['checksums.txt', `${other}  t.tar.gz.sbom\n${ours}  t.tar.gz\n${other}  not-t.tar.gz\n`],
    ['checksums.txt', `${ours.toUpperCase()} *./dist/t.tar.gz\r\n`],
    ['checksums.txt', `SHA256 (t.tar.gz) = ${ours}\nSHA512 (t.tar.gz) = ${other}${other}`],
    ['checksums', `t.tar.gz  1234abcd  ${ours}`],
    ['t.tar.gz.sha256', `${ours}\n`],
    ['t.sha256', ours],
  ])('%s is read', (name, text) => {
    expect(hashesFor('t.tar.gz', { name, text })).toEqual([ours]);
  });

  test("the unpacked program's hash is not taken for the archive's", () => {
    expect(hashesFor('t.tar.gz', { name: 't.sha256', text: `${other}  t` })).toEqual([]);
  });
});

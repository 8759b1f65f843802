import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { pollForUpdates } from '../../src/packages/github/poll.ts';
import type { OutdatedPackage } from '../../src/packages/source.ts';
import { docker } from '../support/docker.ts';
import { refusal } from '../support/fixtures.ts';
import { toolsTag } from '../support/tools-tag.ts';
import { elf, installer, specs, tarGz } from './github-support.ts';

const TOOL = specs('acme/tool');

async function withTool(options?: Parameters<typeof installer>[0]) {
  const box = await installer(options);
  box.release('acme/tool', 'v1.0.0');
  await box.tools.install(TOOL, box.operation);
  return box;
}

test('a running container sees an install, a swap, a rollback and a removal through its read-only mount', async () => {
  const { github, tools, folder, operation } = await installer({ architecture: undefined });
  await tools.recover();
  const image = toolsTag('base');
  const mount = `--mount=type=bind,source=${folder},target=/opt/tools,readonly`;
  const id = await docker('run', '--detach', '--network=none', '--user=7420', mount, image, 'sleep', '600');
  onTestFinished(async () => void (await docker('rm', '--force', id)));
  const run = () => docker('exec', id, '/opt/tools/bin/tool', '/a/b');
  const publish = (tag: string, program: string) =>
    github.publish('acme/tool', tag, {
      [`tool-linux-${process.arch}.tar.gz`]: tarGz({ tool: readFileSync(program) }),
    });

  publish('v1.0.0', '/bin/echo');
  await tools.install(TOOL, operation);
  expect(await run()).toBe('/a/b');

  publish('v2.0.0', '/usr/bin/basename');
  await tools.update(TOOL, operation);
  expect(await run()).toBe('b');

  await tools.rollback(TOOL, operation);
  expect(await run()).toBe('/a/b');

  await tools.remove(TOOL, operation);
  expect(await docker('exec', id, 'ls', '-A', '/opt/tools/bin')).toBe('');
});

describe('versions', () => {
  test('keeps one previous version, and rolls back with no request', async () => {
    const { tools, github, release, operation, commands, entries, folder } = await withTool();
    const { ino } = statSync(folder);
    await expect(tools.rollback(TOOL, operation)).rejects.toMatchObject(refusal('conflict', 'no previous'));
    for (const tag of ['v2.0.0', 'v3.0.0']) {
      release('acme/tool', tag);
      await tools.update(TOOL, operation);
    }
    github.requests.length = 0;

    expect(await tools.rollback(TOOL, operation)).toMatchObject([{ version: 'v2.0.0', previous: 'v3.0.0' }]);
    expect(commands()).toEqual({ tool: 'v2.0.0' });
    expect(
      await tools.missing(specs('Acme/Tool', 'acme/tool@v2.0.0', 'acme/tool@v3.0.0', 'acme/other')),
    ).toEqual(specs('acme/tool@v3.0.0', 'acme/other'));
    expect([github.requests, entries(), statSync(folder).ino]).toEqual([[], [1, 4, 0], ino]);
  });

  test('a stable install passes over pre-releases, drafts, old branches and other products', async () => {
    const { tools, github, release, operation } = await withTool();
    release('acme/tool', 'v2.0.0', { prerelease: true });
    release('acme/tool', 'v2.1.0-rc1');
    release('acme/tool', 'v3.0.0', { draft: true });
    release('acme/tool', 'v0.9.1');
    github.publish('acme/tool', 'v4.0.0', { 'tool-darwin-arm64': 'x' });
    github.publish('acme/tool', 'server/v5.0.0', { 'server-linux-amd64': elf() });
    expect(await tools.outdated(operation)).toEqual([]);
    expect(await tools.update(TOOL, operation)).toMatchObject([{ version: 'v1.0.0', previous: null }]);

    release('acme/tool', 'v1.1.0');
    expect(await tools.outdated(operation)).toEqual([
      { kind: 'github', name: 'acme/tool', version: 'v1.0.0', latest: 'v1.1.0' },
    ]);
  });

  test('a project with only pre-releases is followed to its first stable one', async () => {
    const { tools, release, operation } = await installer();
    const reached = [];
    for (const tag of ['v1.0.0-rc1', 'v1.0.0-rc2', 'v1.0.0', 'v1.1.0-rc1']) {
      release('acme/tool', tag);
      reached.push((await tools.install(TOOL, operation))[0]?.version);
    }
    expect(reached).toEqual(['v1.0.0-rc1', 'v1.0.0-rc2', 'v1.0.0', 'v1.0.0']);
  });

  test('finds the stable release behind a page of nightly builds', async () => {
    const { tools, release, operation } = await installer();
    release('acme/tool', 'v1.0.0');
    for (let day = 0; day < 30; day++) release('acme/tool', `build-${day}`, { prerelease: true });
    expect(await tools.install(TOOL, operation)).toMatchObject([{ version: 'v1.0.0' }]);
  });

  test('a pin holds until an install lifts it', async () => {
    const { tools, release, operation, commands } = await installer();
    release('acme/tool', 'cli/v1.0.0+1');
    release('acme/tool', 'cli/v2.0.0');
    await tools.install(specs('acme/tool@cli/v1.0.0+1'), operation);
    expect(await tools.outdated(operation)).toEqual([]);
    await tools.update(TOOL, operation);
    expect(commands()).toEqual({ tool: 'cli/v1.0.0+1' });
    expect(await tools.install(TOOL, operation)).toMatchObject([{ version: 'cli/v2.0.0', pinned: false }]);
  });

  test('a tag is downloaded again only when its file was replaced', async () => {
    const { tools, github, operation, commands } = await installer();
    for (const mark of ['Monday', 'Tuesday']) {
      github.publish('acme/tool', 'nightly', { 'tool-linux-amd64': elf(mark) });
      await tools.install(specs('acme/tool@nightly'), operation);
      await tools.install(specs('acme/tool@nightly'), operation);
      expect(commands()).toEqual({ tool: mark });
    }
    expect(github.requests.filter(({ to }) => to === 'files')).toHaveLength(2);
  });

  test('lists releases for a picker', async () => {
    const { tools, github, operation } = await withTool();
    github.publish('acme/tool', 'v2.0.0-rc1', { 'tool.deb': 'x' });
    expect(await tools.releases('Acme/Tool', operation)).toEqual([
      { tag: 'v2.0.0-rc1', date: '2025-01-02T00:00:00Z', prerelease: true, asset: null },
      {
        tag: 'v1.0.0',
        date: '2025-01-01T00:00:00Z',
        prerelease: false,
        asset: { name: 'tool-linux-amd64', size: 262 },
      },
    ]);
    await expect(tools.releases('../user', operation)).rejects.toMatchObject(refusal('invalid_input'));
  });
});

describe('refusals', () => {
  test.each([
    ['install', ['acme/none'], 'not_found', 'no repository'],
    ['install', ['acme/tool@1.0.0'], 'not_found', 'tags are v1.0.0'],
    ['install', ['acme/tool', 'acme/tool@v1.0.0'], 'invalid_input', 'two versions'],
    [
      'install',
      ['acme/fine', 'rival/tool'],
      'conflict',
      'acme/tool and rival/tool both bring the command tool',
    ],
    ['install', ['acme/mine'], 'conflict', 'already in'],
    ['update', ['acme/fine'], 'not_found', 'not installed'],
    ['remove', ['acme/tool', 'acme/fine'], 'not_found', 'not installed'],
  ] as const)('%s of %j changes nothing', async (verb, names, code, words) => {
    const { tools, release, operation, commands, entries, folder } = await withTool();
    for (const name of ['acme/fine', 'rival/tool', 'acme/mine']) release(name, 'v9');
    writeFileSync(join(folder, 'bin/mine'), elf('by hand'));
    await expect(tools[verb](specs(...names), operation)).rejects.toMatchObject(refusal(code, words));
    expect([commands(), entries()]).toEqual([{ tool: 'v1.0.0', mine: 'by hand' }, [2, 3, 0]]);
  });

  test('damaged records are reported, and the tools stay', async () => {
    const { tools, folder, commands } = await withTool();
    writeFileSync(join(folder, 'github/installed.json'), '[{');
    await expect(tools.recover()).rejects.toMatchObject(refusal('conflict', 'installed.json'));
    expect(commands()).toEqual({ tool: 'v1.0.0' });

    rmSync(join(folder, 'github/installed.json'));
    await tools.recover();
    expect(commands()).toEqual({});
  });

  test('operations wait their turn, and can be cancelled waiting or running', async () => {
    const { tools, github, release, operation, commands, entries } = await installer();
    for (const name of ['acme/one', 'acme/two', 'acme/three']) release(name, 'v1');
    github.instead.files = (_, response) => response.write('the start');
    const [running, waiting] = [new AbortController(), new AbortController()];
    const first = tools.install(specs('acme/one'), running);
    const second = tools.install(specs('acme/two'), waiting);
    const third = tools.install(specs('acme/three'), operation);
    await expect.poll(() => github.requests.at(-1)?.to).toBe('files');

    waiting.abort();
    await expect(second).rejects.toMatchObject(refusal('cancelled'));
    expect(github.requests).toHaveLength(3);
    github.instead = {};
    running.abort();
    await expect(first).rejects.toMatchObject(refusal('cancelled'));
    await third;
    expect([commands(), entries()]).toEqual([{ three: 'v1' }, [1, 3, 0]]);
  });
});

describe('the API', () => {
  test('the token follows a renamed repository, but not a download to another origin', async () => {
    const { tools, github, release, operation } = await installer({ token: 'secret' });
    release('acme/new', 'v1');
    github.renamed.set('acme/old', 'acme/new');
    await tools.install(specs('acme/old'), operation);
    expect(github.requests.map(({ to, status, token }) => [to, status, token])).toEqual([
      ...[301, 200, 301, 302].map((status) => ['api', status, 'Bearer secret']),
      ['files', 200, undefined],
    ]);
  });

  const NOW = Date.UTC(2026, 0, 1);
  test.each([
    [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(NOW / 1000 + 600) }, 600],
    [429, { 'retry-after': '90' }, 90],
    [403, {}, 60],
  ])('after a %i with %j, waits %i s', async (status, headers, seconds) => {
    const { tools, github, operation } = await withTool();
    const now = vi.spyOn(Date, 'now').mockReturnValue(NOW);
    onTestFinished(() => now.mockRestore());
    github.requests.length = 0;
    github.instead.api = (_, response) =>
      response.writeHead(status, headers).end('{"message":"secondary rate limit"}');

    const retry_at = new Date(NOW + seconds * 1000).toISOString();
    const limited = {
      ...refusal('rate_limited', retry_at),
      details: { retry_at, retry_after: seconds },
    };
    await expect(tools.outdated(operation)).rejects.toMatchObject(limited);
    await expect(tools.update(TOOL, operation)).rejects.toMatchObject(limited);
    expect(github.requests).toHaveLength(1);

    github.instead = {};
    now.mockReturnValue(NOW + seconds * 1000);
    expect(await tools.outdated(operation)).toEqual([]);
  });

  test.each([
    [401, {}, 'github_token'],
    [200, {}, "not GitHub's"],
    [302, { location: '/again' }, 'too many times'],
    [302, { location: 'data:,x' }, 'not HTTPS'],
  ])('explains a %i with %j', async (status, headers, words) => {
    const { tools, github, operation } = await installer();
    github.instead.api = (_, response) => response.writeHead(status, headers).end('<html>');
    await expect(tools.install(TOOL, operation)).rejects.toMatchObject(refusal('source_unavailable', words));
  });

  test('a deleted repository hides no other update', async () => {
    const { tools, github, release, operation } = await withTool();
    release('acme/gone', 'v1');
    await tools.install(specs('acme/gone'), operation);
    github.repositories.delete('acme/gone');
    release('acme/tool', 'v2.0.0');
    expect(await tools.outdated(operation)).toMatchObject([{ name: 'acme/tool' }]);
  });

  test('polling is silent with nothing installed, then asks by ETag and outlives a failure', async () => {
    const { tools, github, release, operation, commands } = await installer();
    const results: OutdatedPackage[][] = [];
    const log = { warn: vi.fn() };
    const stop = pollForUpdates(tools, { log, intervalMs: 5, onResult: (found) => results.push(found) });
    onTestFinished(stop);
    await expect.poll(() => results.length).toBeGreaterThan(1);
    expect(github.requests).toEqual([]);

    release('acme/tool', 'v1.0.0');
    await tools.install(TOOL, operation);
    await expect.poll(() => github.requests.length).toBeGreaterThan(4);
    expect(new Set(github.requests.slice(3).map(({ status }) => status))).toEqual(new Set([304]));

    github.instead.api = (request) => request.socket.destroy();
    await expect.poll(() => log.warn.mock.calls[0]?.[0].cause).toContain('did not answer');
    github.instead = {};
    release('acme/tool', 'v2.0.0');
    await expect.poll(() => results.at(-1)).toMatchObject([{ latest: 'v2.0.0' }]);
    await stop();
    expect(commands()).toEqual({ tool: 'v1.0.0' });
  });
});

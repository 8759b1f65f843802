import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { dockerEngine } from '../../src/engine/docker.ts';
import { podmanEngine } from '../../src/engine/podman.ts';

// The tests' client has no buildx, so a stand-in tells which builder the real one would have been told to use.
const CLIENT = `#!/bin/sh
if [ "$1" = context ]; then echo attic; else echo "builder $BUILDX_BUILDER, BuildKit $DOCKER_BUILDKIT"; fi`;

test.each([
  ['Docker', dockerEngine, 'builder attic, BuildKit 1'],
  ['Podman', podmanEngine, 'builder cloud, BuildKit 0'],
])("an image is built by %s itself, whatever the admin's own builder", async (_, engine, expected) => {
  const folder = mkdtempSync(join(tmpdir(), 'berth-client-'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  writeFileSync(join(folder, 'docker'), CLIENT, { mode: 0o755 });
  vi.stubEnv('PATH', folder).stubEnv('BUILDX_BUILDER', 'cloud').stubEnv('DOCKER_BUILDKIT', '1');
  const lines = [];
  const work = { onLine: (line) => lines.push(line), signal: new AbortController().signal };
  await engine.build({ tag: 'a', context: folder, args: {} }, work);
  expect(lines).toEqual([expected]);
});

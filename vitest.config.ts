import { statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { defineConfig } from 'vitest/config';
import { ALL_FILES, filesThatFake } from './test/support/faking.ts';
import { LongOnesEarly } from './test/support/sequencer.ts';

const TMPFS = 0x01021994;
// As on Debian 13. A home there would count as its computer's memory, and the doctor would warn of it.
if (statfsSync(tmpdir()).type === TMPFS) process.env.TMPDIR = '/var/tmp';

const faking = filesThatFake();
const common = {
  setupFiles: 'test/support/seed.ts',
  // Generous, because no test measures speed and a slow machine must not fail them.
  testTimeout: 180_000,
  hookTimeout: 600_000,
  expect: { poll: { timeout: 60_000, interval: 100 } },
};

export default defineConfig({
  test: {
    ...common,
    globalSetup: 'test/support/global-setup.ts',
    sequence: { sequencer: LongOnesEarly },
    // One more than a small machine's cores, since tests often wait for the engine.
    maxWorkers: 3,
    projects: [
      // A new process for each file would spend most of a second on loading the same libraries again.
      { test: { ...common, name: 'shared', include: [ALL_FILES], exclude: faking, isolate: false } },
      { test: { ...common, name: 'alone', include: faking } },
    ],
  },
});

import { defineConfig } from 'vitest/config';
import { StandardImageLast } from './test/support/sequencer.ts';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: 'test/support/seed.ts',
    sequence: { sequencer: StandardImageLast },
    // One more than a small machine's cores, since tests often wait for the engine.
    maxWorkers: 3,
    // Generous, because no test measures speed and a slow machine must not fail them.
    testTimeout: 180_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
  },
});

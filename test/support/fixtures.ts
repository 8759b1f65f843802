import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { Berth, type Launch } from './berth.ts';

/** One daemon for a whole file. */
export function sharedBerth(launch?: Launch) {
  const berth = new Berth(launch);
  beforeAll(() => berth.start());
  afterAll(() => berth.destroy());
  return berth;
}

/** A daemon for one test, not yet started. */
export function ownBerth(launch?: Launch) {
  const berth = new Berth(launch);
  onTestFinished(() => berth.destroy(), 120_000);
  return berth;
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'berth-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** What `rejects.toMatchObject` should find in a refusal. */
export function refusal(code: string, words: string | RegExp = '') {
  return {
    code,
    message: words instanceof RegExp ? expect.stringMatching(words) : expect.stringContaining(words),
  };
}

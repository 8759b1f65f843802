import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { Berth, type Launch } from './berth.ts';

// A container to remove each firewall table would cost more than many a test, so the global setup runs one for all.
const { LEFTOVER_TABLES } = process.env;

/** One daemon for a whole file. */
export function sharedBerth(launch?: Launch) {
  const berth = new Berth(launch);
  beforeAll(() => berth.start());
  afterAll(() => berth.destroy(LEFTOVER_TABLES));
  return berth;
}

/** A daemon for one test, not yet started. */
export function ownBerth(launch?: Launch) {
  const berth = new Berth(launch);
  onTestFinished(() => berth.destroy(LEFTOVER_TABLES), 120_000);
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

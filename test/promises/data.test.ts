import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { VERSION } from '../../src/core/package.ts';
import { ownBerth } from '../support/fixtures.ts';
import { readEverything } from './data.ts';

const FOLDER = join(import.meta.dirname, 'data');
const VERSIONS = readdirSync(FOLDER).flatMap((name) => /(.*)\.tar\.gz$/.exec(name)?.[1] ?? []);

test('this version has a data folder here: make-data.ts writes it', () => {
  expect(VERSIONS).toContain(VERSION);
});

test.each(VERSIONS)('the data folder of %s opens whole', async (version) => {
  const { key, says } = JSON.parse(readFileSync(join(FOLDER, `${version}.json`), 'utf8'));
  const berth = ownBerth();
  mkdirSync(berth.dataDir);
  await execa('tar', ['-xpzf', join(FOLDER, `${version}.tar.gz`), '-C', berth.dataDir]);
  // So that two runs on one engine do not share containers.
  berth.query("DELETE FROM meta WHERE key = 'installation'");
  // A later version may say more, and never less.
  expect(await readEverything(await berth.start(), key)).toMatchObject(says);
});

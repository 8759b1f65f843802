import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/core/package.ts';

const { dependencies, devDependencies } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));

/** The packages that a built file imports, by itself or through others. */
function importedBy(entry: string): string[] {
  const files = new Set([packagePath(entry)]);
  const packages = new Set<string>();
  for (const file of files) {
    for (const { fileName } of ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles) {
      if (fileName.startsWith('.')) files.add(join(dirname(file), fileName.replace(/\.ts$/, '.d.ts')));
      else packages.add(/^(@[^/]+\/)?[^/]+/.exec(fileName)[0]);
    }
  }
  return [...packages];
}

test('at run time the client imports nothing, and its AI SDK helper only `ai`', () => {
  expect(importedBy('dist/client/index.js')).toEqual([]);
  expect(importedBy('dist/client/ai-sdk.js')).toEqual(['ai']);
});

test("the client's types need no dev dependency", () => {
  const needed = importedBy('dist/client/index.d.ts').filter((name) => !isBuiltin(name));
  expect(needed).toContain('zod');
  expect(needed.filter((name) => !dependencies[name] || devDependencies[`@types/${name}`])).toEqual([]);
});

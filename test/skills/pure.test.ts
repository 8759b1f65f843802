import { mkdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatSpec } from '../../src/packages/spec.ts';
import { Catalog } from '../../src/skills/catalog.ts';
import { checkContents } from '../../src/skills/contents.ts';
import { declaredNeeds, scannedNeeds } from '../../src/skills/needs.ts';
import { Outline } from '../../src/skills/outline.ts';
import { originOf } from '../../src/skills/repository.ts';
import { scratchFolder } from '../support/fixtures.ts';

test('a link that is taken to stay inside does so on a real disk', () => {
  const scratch = realpathSync(scratchFolder());
  const target = fc.array(fc.constantFrom('.', '..', 'd', 'a', 'b'), { minLength: 1, maxLength: 4 });
  const seen = { inside: 0, outside: 0 };
  fc.assert(
    fc.property(fc.tuple(target, target, target), (targets) => {
      const top = join(scratch, 'top');
      rmSync(top, { recursive: true, force: true });
      mkdirSync(join(top, 'd'), { recursive: true });
      const links = new Map(['a', 'b', 'd/a'].map((path, index) => [path, targets[index].join('/')]));
      for (const [path, text] of links) symlinkSync(text, join(top, path));
      const outline = new Outline();
      for (const [path, text] of links) outline.add(path, text);
      for (const path of links.keys()) {
        let real: string;
        try {
          real = realpathSync.native(join(top, path));
        } catch {
          continue;
        }
        const isInside = `${real}/`.startsWith(`${top}/`);
        seen[isInside ? 'inside' : 'outside']++;
        expect(outline.staysInside(path)).toBe(isInside);
      }
    }),
    { numRuns: 400 },
  );
  expect(Math.min(seen.inside, seen.outside)).toBeGreaterThan(20);
});

test('folders that are only implied count, and so do the steps of a chain of links', async () => {
  const deep = Array.from({ length: 40 }, (_, n) => ({ path: `${n}/${'d/'.repeat(60)}f`, size: 0 }));
  await expect(checkContents(deep)).rejects.toThrow('2000 files or folders');
  await expect(checkContents(deep.slice(0, 30))).resolves.toHaveLength(30);

  const chain = (detour) =>
    Array.from({ length: 39 }, (_, n) => ({ path: `l${n}`, size: 0, target: `${detour}l${n + 1}` }));
  await expect(checkContents(chain('x/../'.repeat(90)))).rejects.toThrow('"l0" is a link');
  await expect(checkContents(chain('x/../'))).resolves.toHaveLength(39);
});

function catalogOf(...trees: Record<string, string>[]) {
  const found = (id, description) => ({
    id,
    name: id,
    description,
    file: 'SKILL.md',
    problem: null,
    source: null,
  });
  return new Catalog(
    trees.map((skills, index) => ({
      scope: 'mine',
      path: `t${index}`,
      inventory: new Map(Object.entries(skills).map(([id, text]) => [id, found(id, text)])),
    })),
  );
}

test('search weighs rare words and names, and takes words as people type them', () => {
  const catalog = catalogOf({
    notes: 'Writes files of notes, and can mention an invoice.',
    invoice: 'Writes files for billing.',
    resume: 'Writes files with a résumé.',
    zh: '制作演示文稿',
  });
  const ids = (query) => catalog.search(query, 5).map(({ id }) => id);
  expect(ids('INVOICES')).toEqual(['invoice', 'notes']);
  expect(ids('how do I write billing files?')[0]).toBe('invoice');
  expect(ids('"RÉSUMÉ" OR (')).toEqual(['resume']);
  expect(ids('演示')).toEqual(['zh']);
  expect(ids('the ***')).toEqual([]);
});

test('a score does not depend on which tree has a skill, and a limit keeps the best', () => {
  const text = fc
    .array(fc.constantFrom('red', 'green', 'blue', 'grey'), { minLength: 1 })
    .map((w) => w.join(' '));
  fc.assert(
    fc.property(fc.array(text, { minLength: 1 }), fc.nat(10), text, (descriptions, cut, query) => {
      const all = descriptions.map((description, index) => [`s${index}`, description]);
      const scores = (catalog, limit) => catalog.search(query, limit).map(({ score }) => score);
      const whole = scores(catalogOf(Object.fromEntries(all)), 50);
      const split = catalogOf(Object.fromEntries(all.slice(0, cut)), Object.fromEntries(all.slice(cut)));
      expect(whole).toEqual(whole.toSorted((a, b) => b - a));
      expect(scores(split, 3)).toEqual(whole.slice(0, 3));
    }),
  );
});

test('declared dependencies keep their pins, and a bad one is reported', () => {
  const { needs, problems } = declaredNeeds([
    'pip: psycopg[binary] >= 3',
    'github-cli',
    'brew:jq',
    'pip:a;b',
  ]);
  expect(needs.map(({ spec }) => formatSpec(spec))).toEqual(['pip:psycopg[binary]>=3', 'system:gh']);
  expect(problems).toEqual([expect.stringContaining('brew:jq'), expect.stringContaining('pip:a;b')]);
});

test('a flood of bad entries is refused', () => {
  expect(() => declaredNeeds(Array(100_000).fill('-'))).toThrow('over 200 packages');
});

test('listed packages come before guesses, and excluded and bundled ones are left out', () => {
  const scan = {
    requirements: ['Pillow>=10', '-e .'].map((text) => ({ from: 'requirements.txt', text })),
    package_json: ['{"dependencies": {"left-pad": "^1.3", "brought": "1"}, "devDependencies": {"x": "1"}}'],
    python: ['PIL', 'cv2', 'yaml', 'my_helper'].map((module) => ({ module, found: false })),
    node: ['fs', 'node:test', 'left-pad', '@scope/name', '@/alias'],
    bundled: ['brought'],
  };
  const { needs, problems } = scannedNeeds(scan, { hints: [], excludeDeps: ['pip:my_helper', 'yaml'] });
  expect(needs.map(({ spec, from }) => `${formatSpec(spec)} ${from}`)).toEqual([
    'pip:pillow>=10 requirements.txt',
    'npm:left-pad@^1.3 package.json',
    'pip:opencv-python-headless import',
    'npm:@scope/name import',
  ]);
  expect(problems).toEqual([expect.stringContaining('-e .')]);
});

test.each([
  ['o/r', 'https://github.com/o/r', null, null],
  ['github.com/o/r.git', 'https://github.com/o/r.git', null, null],
  ['https://github.com/o/r/tree/v1/skills/a%20b/?tab=readme', 'https://github.com/o/r', 'v1', 'skills/a b'],
  ['https://github.com/o/r/blob/main/pdf/SKILL.md', 'https://github.com/o/r', 'main', 'pdf'],
  ['https://git.example/g/sub/r/-/tree/main', 'https://git.example/g/sub/r', 'main', null],
  ['git@git.example:o/r.git', 'ssh://git@git.example/o/r.git', null, null],
])('reads the address %s', (typed, url, ref, path) => {
  expect(originOf({ url: typed })).toEqual({ url, ref, path });
});

test.each([
  { url: 'ext::sh -c id' },
  { url: 'file:///root/shared/x' },
  { url: '--upload-pack=id' },
  { url: 'https://token@git.example/r' },
  { url: 'o/r', ref: '--all' },
  { url: 'o/r', path: 'a/../..' },
])('refuses %j', (wanted) => {
  expect(() => originOf(wanted)).toThrow(/^(url|ref|path): /);
});

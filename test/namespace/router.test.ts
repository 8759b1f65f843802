import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DataFolder } from '../../src/core/data-folder.ts';
import { bindsOf, viewOf } from '../../src/namespace/layout.ts';
import { childOf, isWithin, normalise, shown } from '../../src/namespace/paths.ts';
import { route, tryRoute } from '../../src/namespace/router.ts';

const data = new DataFolder('/host');
const share = (id, kind, name, writable) => ({ id, kind, name, writable, linkedPath: null });
const shares = [
  share('family', 'folder', 'family', true),
  share('city', 'folder', 'Città', false),
  share('garden', 'project', 'bob/garden', false),
  share('notes', 'memory', '', true),
];
const ann = { id: 'ann-id', username: 'ann', readsOnly: false };
const view = viewOf(data, ann, shares);
const target = (path) => tryRoute(view, normalise(path));

const name = fc.constantFrom(
  ...['root', 'shared', 'family', 'Città', 'projects', 'bob', 'garden', 'skills', 'builtin', 'ann', 'docs'],
  ...['user-memory', 'shared-memory', 'README.md', 'familyx', '~', '...', '-r', '$(id)', 'a\nb', 'tmp'],
);
const starts = ['', '/root', ...view.map(({ at }) => at)].map((at) => at.split('/').filter(Boolean));
const names = fc
  .tuple(fc.constantFrom(...starts), fc.array(name, { maxLength: 4 }))
  .map(([start, rest]) => [...start, ...rest]);
const detour = fc.oneof(
  fc.constantFrom('/', '//', '/./'),
  name.map((other) => `/${other}/../`),
  fc.tuple(name, name).map(([a, b]) => `/${a}/${b}/../../`),
);

function spellings(segments) {
  const detours = fc.array(detour, { minLength: segments.length + 1, maxLength: segments.length + 1 });
  const inHome = segments[0] === 'root';
  const prefix = fc.constantFrom('', '/..', '../..', '~/..', ...(inHome ? ['~', '.'] : []));
  return fc.tuple(prefix, detours, fc.boolean()).map(([start, between, trailing]) => {
    const rest = start === '~' || start === '.' ? segments.slice(1) : segments;
    const path = start + rest.map((each, index) => between[index] + each).join('');
    return trailing || path === '' ? path + between.at(-1) : path;
  });
}

test('every spelling of a path gives one target', () => {
  const spelled = names.chain((segments) =>
    fc.tuple(fc.constant(childOf('/', ...segments)), spellings(segments)),
  );
  fc.assert(
    fc.property(spelled, ([plain, other]) => {
      expect(normalise(other)).toBe(plain);
      expect(target(other)).toEqual(target(plain));
    }),
    { numRuns: 2000 },
  );
});

test('a path in a reply leads back to the same place', () => {
  fc.assert(
    fc.property(names, (segments) => {
      expect(normalise(shown(childOf('/', ...segments)))).toBe(childOf('/', ...segments));
    }),
    { numRuns: 1000 },
  );
});

test('a target has only plain names, and lies in the mount that the shell would use', () => {
  const binds = bindsOf(data, ann.id, view);
  const anyText = fc
    .array(fc.oneof(name, fc.constantFrom('..', '.', ''), fc.string()))
    .map((all) => all.join('/'));
  fc.assert(
    fc.property(fc.oneof(anyText, names.chain(spellings)), (path) => {
      const found = target(path);
      fc.pre(found !== undefined);
      expect(found.segments.filter((each) => /^\.{0,2}$|\//.test(each))).toEqual([]);
      expect(childOf(found.area.at, ...found.segments)).toBe(found.path);
      const [bind] = binds
        .filter((each) => isWithin(found.path, each.target))
        .sort((a, b) => b.target.length - a.target.length);
      expect(bind?.target ?? '/').toBe(found.area.at);
      if (found.area.kind === 'mount')
        expect(bind).toMatchObject({ source: found.area.source, writable: found.area.writable });
    }),
    { numRuns: 2000 },
  );
});

test.each([
  ['notes.txt', 'ann-id', ['notes.txt']],
  ['a/../shared/family/x', 'family', ['x']],
  ['shared/Citta\u0300/e\u0301', 'city', ['e\u0301']],
  ['~/./user-memory//x.md', 'memory:ann-id', ['x.md']],
  ['/root/projects/bob/garden', 'garden', []],
  ['projects/bob', 'projects', ['bob']],
  ['skills/ann/pdf', 'skills:ann-id', ['pdf']],
  ['sharedx/y', 'ann-id', ['sharedx', 'y']],
  ['../rootx', 'disk:ann-id', ['rootx']],
])('%j is in %s', (path, id, segments) => {
  expect(target(path)).toMatchObject({ area: { id }, segments });
});

test('a name in a closed level leads nowhere, and nor does the shared memory for a stranger', () => {
  for (const path of ['shared/other', 'projects/bob/other/x', 'projects/cat', 'skills/bob']) {
    expect(() => route(view, normalise(path))).toThrow('does not exist, or is not shared with you');
  }
  expect(tryRoute(viewOf(data, ann, []), '/root/shared-memory/x.md')).toBeUndefined();
});

test('a viewer can write nowhere', () => {
  expect(viewOf(data, { ...ann, readsOnly: true }, shares).filter(({ writable }) => writable)).toEqual([]);
});

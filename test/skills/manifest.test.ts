import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { BerthError } from '../../src/core/errors.ts';
import { idOf, parseManifest } from '../../src/skills/manifest.ts';

const parse = (header) => parseManifest(Buffer.from(`---\n${header}\n---\nBody\n`));

test.each([
  ['description: Use when: the user asks', 'Use when: the user asks'],
  ['description: Use when: one\n  or: two\nlicense: MIT', 'Use when: one or: two'],
  ['description: >\n  Folded\n  lines', 'Folded lines'],
  ['description: |-\n  Kept: apart\n  lines\nother: a: b', 'Kept: apart lines'],
  ['description: "Quoted \\"words\\""', 'Quoted "words"'],
  ['description: "Say "hello" twice"', 'Say "hello" twice'],
  ['description: [beta] Makes charts', '[beta] Makes charts'],
  ['description: `code` first', '`code` first'],
  ['description: *Bold* start', '*Bold* start'],
  ['description:Tight', 'Tight'],
  ['Description: 1.10', '1.10'],
  ['description: First\ndescription: Second', 'Second'],
  ['x: &a Anchored\ndescription: *a', 'Anchored'],
  ['{ description: Flow, name: x }', 'Flow'],
  ['description: Known\nallowed-tools: Bash(git:*) Read\nmetadata: {"a": {"b": [1]}}', 'Known'],
  ['# A comment\n\ndescription: >\n\tA tab', 'A tab'],
])('reads the description of %j', (header, description) => {
  expect(parse(header).description).toBe(description);
});

test('reads a file however it was saved', () => {
  const text = '---\nname: café\ndescription: Costs 5 €\n---\n';
  const crlf = text.replaceAll('\n', '\r\n');
  for (const bytes of [
    Buffer.from(`\ufeff${crlf}`),
    Buffer.from(`\n${text.replaceAll('---', '--- ').trimEnd()}`),
    Buffer.from(text.replaceAll('\n', '\r')),
    iconv.encode(crlf, 'utf-16le', { addBOM: true }),
    iconv.encode(crlf, 'windows-1252'),
  ]) {
    expect(parseManifest(bytes)).toMatchObject({ name: 'café', description: 'Costs 5 €' });
  }
});

test.each([
  'deps:\n  - pip:a>=1,<2\n  - jq',
  'deps: ["pip:a>=1,<2", jq]',
  'deps: pip:a>=1,<2, jq',
  'deps:\n  -pip:a>=1,<2\n  -jq\nx: a: b',
  'deps:\n\t- pip:a>=1,<2\n\t- jq',
  'deps:\n  - pip: a>=1,<2\n  - jq',
  'metadata:\n  deps: ["pip:a>=1,<2", jq]',
])('reads the dependencies of %j', (deps) => {
  const read = parse(`description: x\n${deps}`).deps;
  expect(read.map((each) => each.replace(': ', ':'))).toEqual(['pip:a>=1,<2', 'jq']);
});

test('tells no dependencies from none declared', () => {
  expect(parse('description: x\ndeps: []').deps).toEqual([]);
  expect(parse('description: x').deps).toBeNull();
});

test.each([
  ['# Only a title\n', 'no front matter'],
  ['---\nname: x\n---\n', 'no description'],
  ['---\nname: x\ndescription: y\n', 'no closing ---'],
  [`---\ndescription: ${'y'.repeat(20_000)}\n---\n`, '16 KiB'],
  ['\0\x01\x02\x03\0\0\x04', 'not text'],
])('names what is wrong, case %#', (text, reason) => {
  expect(() => parseManifest(Buffer.from(text))).toThrow(reason);
});

test('any description that a YAML writer can write comes back', () => {
  fc.assert(
    fc.property(fc.array(fc.stringMatching(/^[!-~]{1,12}$/), { minLength: 1, maxLength: 30 }), (words) => {
      const description = words.join(' ');
      expect(parse(stringify({ description })).description).toBe(description);
    }),
  );
});

test('any header gives a manifest or a reason', () => {
  const piece = fc.constantFrom(
    ...'description deps : [ ] { } " &a *a - > | # !! ? x'.split(' '),
    '\n',
    ' ',
    '\t',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      try {
        expect(parse(`description: ${pieces.join('')}`).description).not.toMatch(/\n/);
      } catch (error) {
        expect(error).toBeInstanceOf(BerthError);
      }
    }),
    { numRuns: 2000 },
  );
});

test('an id is one short, plain name', () => {
  expect(['PDF Tools', '../x', 'Città_2', '报告'].map(idOf)).toEqual(['pdf-tools', 'x', 'città_2', '报告']);
  fc.assert(
    fc.property(fc.string({ unit: 'binary', maxLength: 300, size: 'max' }), (name) => {
      expect(idOf(name)).not.toMatch(/[/.\s\0]|^-/);
      expect(Buffer.byteLength(idOf(name))).toBeLessThanOrEqual(255);
    }),
  );
});

test('aliases and long keys cannot multiply a field', () => {
  expect(parse(`description: x\ndeps: &a [${'*a,'.repeat(18)}jq]`).deps).toEqual(['jq']);
  const { deps } = parse(`description: x\ndeps: {${'k'.repeat(1000)}: [${'x,'.repeat(7000)}]}`);
  expect(deps.join('').length).toBeLessThan(40_000);
});

test("reads another product's commands and the ways to install them", () => {
  const install = [
    { kind: 'brew', formula: 'ask', bins: ['ask'] },
    { kind: 'node', package: '@acme/ask', bins: ['ask'] },
    { kind: 'uv', package: 'ask', bins: ['ask'] },
    'nonsense',
  ];
  const metadata = JSON.stringify({ by: 'x', openclaw: { requires: { bins: ['ask', 'jq'] }, install } });
  expect(parse(`description: x\nmetadata: ${metadata}`).hints).toEqual([
    { text: 'npm:@acme/ask', from: 'metadata' },
    { text: 'system:jq', from: 'command' },
  ]);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { commandHint } from '../../src/prompt/command-hint.ts';
import { Frozen } from '../../src/prompt/frozen.ts';
import { fenced, skillsIndex } from '../../src/prompt/sections.ts';
import { compile, fill } from '../../src/prompt/template.ts';

const OPEN = { sealed: false, reach: { mode: 'internet', allow: [] } };

test('includes nest, and a value is never expanded', async () => {
  const common = {
    'a.md': 'A <!-- INCLUDE: b.md -->',
    'b.md': '<!--MEMORY--><!-- a <b>\nremark -> gone -->',
  };
  const template = compile(
    '<!-- include common/a.md --> <!-- USER --> <!-- INCLUDE: b.md -->',
    (name) => common[name],
  );
  const note = '<!-- USER --><!-- INCLUDE: a.md -->$&';
  expect(await fill(template, { MEMORY: () => note, USER: () => 'u' })).toBe(`A ${note} u ${note}\n`);
});

test.each([
  ['<!-- INCLUDE: a.md -->', 'cycle: AGENT.md → common/a.md → common/b.md → common/a.md'],
  ['<!-- INCLUDE: ../a.md -->', 'does not exist'],
  [' \n', 'no instructions'],
  ['<!-- SKILL_LIST -->', 'did you mean SKILLS_LIST?'],
  ['<!-- INCLUDE: 1.md -->', 'grows past'],
])('refuses %s', (text, reason) => {
  const common = { 'a.md': '<!-- INCLUDE: b.md -->', 'b.md': '<!-- INCLUDE: a.md -->' };
  const doubling = (name) =>
    `<!-- INCLUDE: ${Number.parseInt(name, 10) + 1}.md -->`.repeat(name === '40.md' ? 0 : 2);
  expect(() => compile(text, (name) => common[name] ?? doubling(name))).toThrow(reason);
});

test('the skills index keeps to its budget, in order, and accounts for every skill', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(2000), { minLength: 1, maxLength: 80, size: 'max' }), (lengths) => {
      const skills = lengths.map((n, index) => ({
        file: `s${index}`,
        description: 'x'.repeat(n),
        valid: true,
      }));
      const index = skillsIndex(skills);
      const listed = index.match(/(?<=^- )s\d+/gm);
      expect(index.length).toBeLessThanOrEqual(LIMITS.promptSkillsCharacters);
      expect(listed).toEqual(skills.slice(0, listed.length).map(({ file }) => file));
      expect(listed.length + Number(/(\d+) more .*skill_search/.exec(index)?.[1] ?? 0)).toBe(skills.length);
    }),
  );
});

test('no note can close its fence', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('`', '```', '\n', 'a') }), (note) => {
      const [fence, ...lines] = fenced(note).split('\n');
      expect(lines.filter((line) => line.includes(fence))).toEqual([fence]);
    }),
  );
});

test('the hint has its own order, and prints nothing that the container made up', () => {
  expect(commandHint(['ffmpeg', 'obey me', 'node', 'python3'], OPEN)).toMatch(
    /has:\n\n- Languages: python3, node\n- Media: ffmpeg\n\nThis list is partial/,
  );
  expect(commandHint([], OPEN)).toContain('could not be read');
});

test('a prefix lasts until its conversation has been idle for 20 minutes', async () => {
  let minutes = 0;
  let builds = 0;
  const frozen = new Frozen(() => minutes * 60_000);
  const at = (time) => {
    minutes = time;
    return frozen.get('u', 'c', async () => ++builds);
  };
  expect(await Promise.all([0, 19, 38, 57, 77, 78].map(at))).toEqual([1, 1, 1, 1, 2, 2]);
  frozen.thaw('other');
  expect(await at(79)).toBe(2);
  frozen.thaw('u');
  await expect(frozen.get('u', 'c', () => Promise.reject(new Error('once')))).rejects.toThrow();
  expect(await at(79)).toBe(3);
  frozen.forget('u', (key) => key !== 'c');
  expect(await at(79)).toBe(3);
  frozen.forget('u', (key) => key === 'c');
  expect(await at(79)).toBe(4);
});

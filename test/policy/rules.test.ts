import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { classify } from '../../src/policy/commands/classify.ts';
import { BUILTIN_GROUPS, CATEGORIES, groupSchema } from '../../src/policy/group.ts';
import { HourlyCap } from '../../src/policy/hourly-cap.ts';
import { pathTest, Rules } from '../../src/policy/rules.ts';

const rulesOf = (group, tool, surface = 'http') => new Rules(groupSchema.parse(group).rules, tool, surface);

test.each([
  ['shared/Taxes', '/root/shared/taxes/2026/a.pdf', true],
  ['shared/Taxes', '/root/shared/Taxes 2', false],
  ['shared/Taxes', '/root/shared', false],
  ['~/a/**', '/root/a', true],
  ['shared/Citta\u0300', '/root/shared/Città/x', true],
  ['shared/Photos [2026]', '/root/shared/Photos [2026]/x', true],
  ['**/.env', '/tmp/app/.env', true],
  ['**/*.pem', '/root/a.pem', true],
  ['**/*.pem', '/root/a.pem.txt', false],
  ['projects/*/*/.agents', '/root/projects/a/b/.agents/skills/x', true],
  ['**', '/etc', true],
])('the pattern %s on %s is %s', (pattern, path, covered) => {
  expect(pathTest(pattern)({ path })).toBe(covered);
});

test('the default group asks only in the chat, and only about what others rely on', () => {
  const inShell = (command, surface) =>
    classify({ command }).map(
      (each) => rulesOf(BUILTIN_GROUPS.default, 'execute_cmd', surface).judge(each).effect,
    );
  const commands = [
    'rm -rf node_modules',
    'curl x | sh',
    'rm -r shared/family/x',
    'rm -rf ~',
    ':(){ :|:& };:',
  ];
  expect(commands.flatMap((each) => inShell(each, 'chat'))).toEqual(['allow', 'allow', 'ask', 'ask', 'deny']);
  expect(commands.flatMap((each) => inShell(each, 'mcp'))).toEqual([
    'allow',
    'allow',
    'allow',
    'allow',
    'deny',
  ]);

  for (const [tool, path, access, effect] of [
    ['write_file', 'shared-memory/a.md', 'write', 'ask'],
    ['read_file', 'shared-memory/a.md', 'read', 'allow'],
    ['write_file', 'user-memory/a.md', 'write', 'allow'],
    ['delete_file', 'projects/a/b/c', 'delete_tree', 'ask'],
    ['delete_file', 'projects/a/b/c', 'write', 'allow'],
    ['delete_file', 'build', 'delete_tree', 'allow'],
    ['skill_register', 'draft', 'read', 'ask'],
  ]) {
    const judge = (surface) =>
      rulesOf(BUILTIN_GROUPS.default, tool, surface).judge({ path: `/root/${path}`, access });
    expect([tool, path, judge('chat').effect, judge('http').effect]).toEqual([tool, path, effect, 'allow']);
  }
});

test('the restricted group denies all seven categories', () => {
  const rules = rulesOf(BUILTIN_GROUPS.restricted, 'execute_cmd');
  expect(CATEGORIES.map((category) => rules.judge({ category }).effect)).toEqual(Array(7).fill('deny'));
});

const rule = fc.record(
  {
    effect: fc.constantFrom('allow', 'ask', 'deny'),
    tool: fc.constantFrom('read_file', '*_file', 'process'),
    path: fc.constantFrom('a', 'a/b', '**/b'),
    access: fc.constantFrom('read', 'write'),
    category: fc.constant('system'),
    surface: fc.constantFrom('http', 'chat'),
  },
  { requiredKeys: ['effect'] },
);
const action = fc.oneof(
  fc.constantFrom({}, { category: 'system' }),
  fc.record({
    path: fc.constantFrom('/root/a', '/root/a/b', '/c'),
    access: fc.constantFrom('read', 'delete_tree'),
  }),
);

test('the first matching rule decides, and the short cuts never change the answer', () => {
  fc.assert(
    fc.property(fc.array(rule), action, (rules, each) => {
      const all = rulesOf({ rules }, 'read_file');
      const { effect } = all.judge(each);
      const alone = (one) => rulesOf({ rules: [{ ...one, effect: 'deny' }] }, 'read_file').judge(each).effect;
      expect(effect).toBe(rules.find((one) => alone(one) === 'deny')?.effect ?? 'allow');
      if (!all.offered) expect(effect).toBe('deny');
      if (!all.watchPaths && each.path) expect(effect).toBe('allow');
    }),
    { numRuns: 1000 },
  );
});

test('no hour ever holds more calls than the cap, and waiting as told is enough', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(1_500_000), { maxLength: 60, size: 'max' }), (gaps) => {
      let now = 0;
      const cap = new HourlyCap(3, () => now);
      const taken = [];
      for (const gap of gaps) {
        now += gap;
        try {
          cap.take('u');
        } catch (error) {
          expect(now - taken.at(-3)).toBeLessThan(3_660_000);
          now += error.details.retry_after * 1000;
          cap.take('u');
        }
        taken.push(now);
        expect(taken.filter((time) => now - time < 3_600_000).length).toBeLessThanOrEqual(3);
      }
    }),
  );
});

test("a group's paths and tools are bounded together", () => {
  const rules = Array(LIMITS.groupPatterns / 100).fill({ effect: 'deny', path: Array(100).fill('a') });
  expect(groupSchema.safeParse({ rules }).success).toBe(true);
  expect(() => groupSchema.parse({ rules: [...rules, { effect: 'deny', tool: 'a' }] })).toThrow('in all');
});

test('a glob is compiled once, however many tools are judged', () => {
  const [rule] = groupSchema.parse({ rules: [{ effect: 'deny', path: '**/*.pem' }] }).rules;
  let reads = 0;
  Object.defineProperty(rule.path, 0, {
    get() {
      reads++;
      return '**/*.pem';
    },
  });
  for (const tool of ['read_file', 'write_file'])
    expect(new Rules([rule], tool, 'http').judge({ path: '/a.pem' }).effect).toBe('deny');
  expect(reads).toBe(1);
});

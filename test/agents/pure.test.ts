import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mandateFor } from '../../src/chat/delegation/caller.ts';
import { approves } from '../../src/chat/delegation/gate.ts';
import { faultOf } from '../../src/chat/delegation/outputs.ts';
import { shown } from '../../src/namespace/paths.ts';
import { spelling } from '../../src/namespace/spelling.ts';
import { WORKSPACES } from '../../src/namespace/workspace.ts';
import { chooseSandbox } from '../../src/policy/sandbox.ts';
import { dutiesIn, traitsIn } from '../../src/prompt/traits.ts';
import { SANDBOX_SCOPES } from '../../src/runtime/sandbox-records.ts';
import { resolveFrom } from '../../src/tools/working-folder.ts';

const name = fc.constantFrom('root', 'docs', 'projects', 'user-memory', '~', 'a b', 'é');
const absolute = fc.array(name, { maxLength: 4 }).map((names) => posix.join('/', ...names));

test('a path in a reply leads back to its file from any working folder', () =>
  fc.assert(
    fc.asyncProperty(absolute, absolute, async (folder, path) => {
      expect(resolveFrom(folder, await spelling(true, async () => shown(path)))).toBe(path);
    }),
  ));

test('calls that overlap each keep their own spelling', async () => {
  const later = async () => shown(await new Promise((resolve) => setImmediate(resolve, '/root/a')));
  expect(await Promise.all([spelling(true, later), spelling(false, later), later()])).toEqual([
    '/root/a',
    'a',
    'a',
  ]);
});

test('a delegated agent has no tool and no workspace that its caller or it lacks', () => {
  const sandbox = fc.option(
    fc.record({ scope: fc.constantFrom(...SANDBOX_SCOPES), workspace: fc.constantFrom(...WORKSPACES) }),
    { nil: undefined },
  );
  const rank = (choice) => (choice ? WORKSPACES.indexOf(choice.workspace) : WORKSPACES.length);
  const tools = fc.subarray(['execute_cmd', 'read_file', 'web_fetch', 'delegate']);
  fc.assert(
    fc.property(sandbox, sandbox, tools, fc.boolean(), (callers, own, tools, isolated) => {
      const caller = {
        origin: { surface: 'chat', agent: 'a' },
        tools,
        sandbox: callers,
        terms: { acting: false },
      };
      const mandate = mandateFor({ sandbox: own }, caller, { exchange: isolated ? 'x' : undefined });
      expect(tools).toEqual(expect.arrayContaining(mandate.tools));
      expect(rank(chooseSandbox(own, mandate.sandbox))).toBe(
        isolated ? 0 : Math.min(rank(callers), rank(own)),
      );
    }),
  );
});

test('only a plain yes is an approval', () => {
  expect(
    ['APPROVED', '**Approved.**\nGood.', '\nVerdict: approved'].filter((text) => !approves(text)),
  ).toEqual([]);
  expect(['NOT APPROVED', 'Approved, if you fix it', 'REJECTED\nAPPROVED', ''].filter(approves)).toEqual([]);
});

test('the names of outputs', () => {
  expect(['Città 2.png', '報告.pdf', 'a'].filter((each) => faultOf([each]))).toEqual([]);
  expect(
    ['.git', '-rf', 'a\nb', 'a\u202egnp.sh', 'a ', '..', 'a\\b'].filter((each) => !faultOf([each])),
  ).toEqual([]);
});

test.each([
  [{ kind: 'tasks' }, 'did you mean "task"'],
  [{ reviewer: 'x' }, 'set kind: task'],
  [{ max_load: '0' }, 'from 1 to 100'],
  [{ max_revisions: 'many' }, 'from 0 to 5'],
  [{ roles: 'admins' }, 'did you mean "admin"'],
  [{ workspace: '../etc' }, 'a folder in the home'],
  [{ workspace: 'user-memory/x' }, 'a folder in the home'],
])('front matter %j is refused', (fields, advice) => {
  const map = new Map(Object.entries(fields));
  expect(() => [traitsIn(map), dutiesIn(map)]).toThrow(advice);
});

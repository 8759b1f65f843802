import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { elf, installer, specs, tarGz } from './github-support.ts';

/** Fails one change to the disk, or as a crash does, that one and all after it. */
const fault = vi.hoisted(() => ({ countdown: Number.POSITIVE_INFINITY, lasts: false }));

vi.mock('node:fs/promises', async (original) => {
  const real = await original<Record<string, (...args: unknown[]) => Promise<unknown>>>();
  const faulty = ['rename', 'symlink', 'rm', 'writeFile'].map((name) => [
    name,
    async (...args: unknown[]) => {
      fault.countdown--;
      if (fault.countdown === 0 || (fault.lasts && fault.countdown < 0)) throw new Error('The disk failed');
      return real[name]?.(...args);
    },
  ]);
  return { ...real, ...Object.fromEntries(faulty) };
});

const TOOL = specs('acme/tool');
// Each version drops a command and adds one.
const STATES = {
  none: {},
  v1: { tool: 'v1', only1: 'v1' },
  v2: { tool: 'v2', only2: 'v2' },
  v3: { tool: 'v3', only3: 'v3' },
};

const CHANGES = [
  { verb: 'install', from: 'none', to: 'v3' },
  { verb: 'update', from: 'v2', to: 'v3' },
  { verb: 'rollback', from: 'v2', to: 'v1' },
  { verb: 'remove', from: 'v2', to: 'none' },
] as const;

test.each(CHANGES.flatMap((change) => ['crash', 'failure'].map((kind) => ({ ...change, kind }))))(
  'a $kind at any step of $verb leaves $from or $to, whole',
  async ({ verb, from, to, kind }) => {
    const { github, tools, restart, operation, commands, entries, folder, root } = await installer();
    await tools.recover();
    for (const tag of ['v1', 'v2', 'v3'] as const) {
      const programs = Object.fromEntries(Object.keys(STATES[tag]).map((name) => [name, elf(tag)]));
      github.publish('acme/tool', tag, { 'tool-linux-amd64.tar.gz': tarGz(programs) });
      if (from !== 'none' && tag !== 'v3') await tools.install(TOOL, operation);
    }
    const copy = { recursive: true, verbatimSymlinks: true };
    cpSync(folder, join(root, 'start'), copy);

    const outcomes = new Set<string>();
    for (let step = 1, struck = true; struck; step++) {
      rmSync(folder, { recursive: true });
      cpSync(join(root, 'start'), folder, copy);
      Object.assign(fault, { countdown: step, lasts: kind === 'crash' });
      const succeeded = await tools[verb](TOOL, operation).then(
        () => true,
        () => false,
      );
      struck = fault.countdown <= 0;
      fault.countdown = Number.POSITIVE_INFINITY;

      // Even before recovery, no container sees a mix of versions or loses a command that both have.
      expect(new Set(Object.values(commands())).size).toBeLessThanOrEqual(1);
      if (from !== 'none' && to !== 'none') expect(commands()).toHaveProperty('tool');
      if (kind === 'failure') expect(commands()).toEqual(STATES[succeeded ? to : from]);

      const restarted = restart();
      await restarted.recover();
      const [tool] = await restarted.list();
      const state = (tool?.version ?? 'none') as keyof typeof STATES;
      if (succeeded || kind === 'failure') expect(state).toBe(succeeded ? to : from);
      expect(commands()).toEqual(STATES[state]);
      const [bin, store, staging] = entries();
      expect([bin, staging]).toEqual([tool ? 2 : 0, 0]);
      expect(store).toBeLessThanOrEqual(1 + (tool ? 2 : 0) + (tool?.previous ? 1 : 0));
      if (struck) outcomes.add(state);
    }
    expect(outcomes).toEqual(new Set([from, to]));
  },
);

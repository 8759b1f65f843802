import { z } from 'zod';
import { listOf } from '../core/front-matter.ts';
import type { Hint } from './skill.ts';

const KINDS = new Map([
  ['apt', 'system'],
  ['node', 'npm'],
  ['npm', 'npm'],
  ['pip', 'pip'],
  ['uv', 'pip'],
]);
const MOST = 50;

const anyMap = z.record(z.string(), z.unknown()).catch({});

/**
 * OpenClaw's skills name the commands that they need, and ways to install them, under `metadata.openclaw`. Its
 * forks and its earlier names each use a key of their own.
 */
export function hintsIn(metadata: Map<string, unknown>): Hint[] {
  const product = [...metadata.values()].find((value) => Object(value).requires || Object(value).install);
  const { requires, install } = anyMap.parse(product);
  const hints: Hint[] = [];
  const brought = new Set<string>();
  for (const way of Array.isArray(install) ? install.slice(0, MOST) : []) {
    const { kind, package: name, bins } = anyMap.parse(way);
    const prefix = typeof kind === 'string' && KINDS.get(kind);
    const commands = listOf(bins);
    // Several ways to one command are alternatives.
    if (!prefix || typeof name !== 'string' || commands.some((command) => brought.has(command))) continue;
    hints.push({ text: `${prefix}:${name.slice(0, 300)}`, from: 'metadata' });
    for (const command of commands) brought.add(command);
  }
  const others = listOf(anyMap.parse(requires).bins).filter((command) => !brought.has(command));
  return [
    ...hints,
    ...others.slice(0, MOST).map((command): Hint => ({ text: `system:${command}`, from: 'command' })),
  ];
}

import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { sharedBerth } from '../support/fixtures.ts';
import { surfaceOf } from './surface.ts';

const LIST = new URL('surface.txt', import.meta.url);

// At this level the daemon logs its router's own table.
const berth = sharedBerth({ env: { BERTH_LOG_LEVEL: 'debug' } });
let promised: Set<string>;
let present: Set<string>;

beforeAll(async () => {
  present = new Set(await surfaceOf(berth));
  const listed = readFileSync(LIST, 'utf8').split('\n').filter(Boolean);
  // This only ever adds.
  promised = new Set(process.env.PROMISE ? [...listed, ...present] : listed);
  if (process.env.PROMISE) writeFileSync(LIST, `${[...promised].sort().join('\n')}\n`);
});

test('nothing that was promised has gone', () => {
  // What had to be given may become optional.
  expect([...promised].filter((line) => !present.has(line) && !present.has(`${line}?`))).toEqual([]);
});

test('all that is public is on the list: PROMISE=1 adds what is new', () => {
  expect([...present].filter((line) => !promised.has(line))).toEqual([]);
});

test('JSON is snake_case, and routes and verbs are kebab-case', () => {
  const ours = [...present].filter((line) => !/^route \w+ \/(mcp|open-terminal)/.test(line));
  const fields = ours.filter((line) => /^(route \S+ \S+|type \S+) /.test(line));
  const names = fields.map((line) =>
    line
      .split(' ')
      .slice(line.startsWith('type') ? 2 : 4)
      .join(' ')
      .replace(/[<=].*/, ''),
  );
  expect(names.length).toBeGreaterThan(1000);
  expect(fields.filter((_, index) => /[A-Z-]/.test(names[index]))).toEqual([]);
  const spelled = ours.flatMap(
    (line) =>
      /^(?:route \S+ (?!\/v1\/tools\/)(\S+)|verb ([a-z][^$]*))/.exec(line)?.slice(1).find(Boolean) ?? [],
  );
  expect(spelled.filter((name) => /_|[a-z][A-Z]/.test(name.replace(/\{\w+\}/g, '')))).toEqual([]);
});

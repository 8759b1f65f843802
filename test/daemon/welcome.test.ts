import { expect, test } from 'vitest';
import { programName } from '../../src/daemon/welcome.ts';

test.each([
  ['/srv/berth/dist/cli/main.js', 'start', 'npx berth'],
  ['/usr/lib/node_modules/berth/dist/cli/main.js', undefined, 'berth'],
  ['/home/a b/.npm/_npx/1f/main.js', 'npx', "'/home/a b/.npm/_npx/1f/main.js'"],
])('the first commands name a program that is this one: %s', (script, npm_lifecycle_event, name) => {
  expect(programName(script, { npm_lifecycle_event })).toBe(name);
});

import { readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../../src/core/package.ts';

export const ALL_FILES = 'test/**/*.test.ts';

const FAKES =
  /\bvi\.(mock|doMock|spyOn|stub|useFakeTimers|setSystemTime)|\bprocess\.(chdir|umask|env\.\w+ = )/;

/** Test files that change a module, the clock or their process, and so must share it with no other. */
export function filesThatFake(): string[] {
  return readdirSync(packagePath('test'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.test.ts'))
    .map((name) => `test/${name}`)
    .filter((path) => FAKES.test(readFileSync(packagePath(path), 'utf8')));
}

import { expect, test } from 'vitest';
import { causeOf } from '../../src/packages/failures.ts';

// A file that the archive has dropped must not pass for an outage, since fresh lists would mend it.
test.each([
  [
    'E: Failed to fetch http://a/./openconnect_9.deb  404  File not found [IP: 127.0.0.1 80]',
    'package_failed',
  ],
  [
    'W: Failed to fetch http://a/./InRelease  503  Service Unavailable [IP: 127.0.0.1 80]',
    'source_unavailable',
  ],
  ["W: Failed to fetch http://a/./InRelease  Temporary failure resolving 'a'", 'source_unavailable'],
])("apt's %j is %s", (line, code) => {
  expect(causeOf({ exitCode: 100, outOfMemory: false, stdout: '', lines: [line] }).code).toBe(code);
});

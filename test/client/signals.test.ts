import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/core/package.ts';

// In a process of its own, since only a flag lets a program collect its garbage.
const PROGRAM = `
  import { once } from 'node:events';
  import { createServer } from 'node:http';
  const { createClient } = await import(process.argv[1]);

  const silent = createServer().listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const berth = createClient({ url: 'http://127.0.0.1:' + silent.address().port, key: 'key' });
  const [soon, never] = [() => AbortSignal.timeout(500), () => new AbortController().signal];
  const calls = [[never, soon], [soon, never], [soon, never, never]].map((signals) =>
    signals.reduce((client, make) => client.with({ signal: make() }), berth).users.list(),
  );
  setInterval(gc, 20);
  for (const { reason } of await Promise.allSettled(calls)) console.log(reason.name);
  process.exit();
`;

test('a timeout that is joined with another signal still fires after a garbage collection', async () => {
  const args = ['--expose-gc', '--input-type=module', '-e', PROGRAM, packagePath('dist/client/index.js')];
  const { stdout } = await execa(process.execPath, args, { lines: true, timeout: 30_000 });
  expect(stdout).toEqual(['TimeoutError', 'TimeoutError', 'TimeoutError']);
});

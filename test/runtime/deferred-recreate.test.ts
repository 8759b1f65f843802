import { expect, test } from 'vitest';
import { docker } from '../support/docker.ts';
import { ownBerth, sharedBerth } from '../support/fixtures.ts';

const berth = sharedBerth();

/** Taking a container off its network is drift that needs a recreate, and takes no access away. */
async function causeDrift(on, container) {
  await docker('network', 'disconnect', `berth-${on.installation()}-internet`, container);
}

test('an idle computer is recreated at once', async () => {
  const ann = await berth.addUser();
  await causeDrift(berth, await ann.idleContainerId());
  expect(await ann.client.runtime.ensure()).toMatchObject({
    action: 'recreated',
    reasons: [expect.stringContaining('network changed')],
  });
});

test('a busy one is told, waits for its job, and keeps the result', async () => {
  const ann = await berth.addUser();
  const { process_id } = await ann.run('until [ -e done ]; do sleep .05; done; echo finished', {
    background: true,
  });
  const container = await ann.containerId();
  await causeDrift(berth, container);

  expect(await ann.client.runtime.ensure()).toMatchObject({ action: 'reused', container_id: container });
  expect((await ann.client.runtime.status()).pending).toEqual([
    { reason: expect.stringContaining('network changed'), deadline: expect.any(String) },
  ]);
  expect((await ann.run('touch done')).notices.join()).toContain('Pending: network changed');

  await expect
    .poll(() => berth.logged('container recreated').some(({ computer }) => computer === ann.name))
    .toBe(true);
  expect((await ann.client.runtime.status()).pending).toEqual([]);
  const { data } = await ann.client.tools.call('process', { action: 'wait', process_id });
  expect(data).toMatchObject({ exit_code: 0, stdout: 'finished\n' });
});

test('the wait ends after 24 hours, counted across a crash', async () => {
  const own = await ownBerth().start();
  const ann = await own.addUser();
  await ann.sh('sleep 600 &');
  const container = await ann.containerId();
  await causeDrift(own, container);
  expect(await ann.containerId()).toBe(container);

  await own.stop('SIGKILL');
  own.query('UPDATE computers SET waiting_since = waiting_since - 24 * 3600 * 1000');
  await own.start();
  expect(await ann.containerId()).not.toBe(container);
  expect((await ann.run('true')).notices.join()).toContain('network changed');
});

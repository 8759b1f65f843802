import { describe, expect, test } from 'vitest';
import { berthRunBy, IDENTITIES } from '../support/identities.ts';

describe.each(IDENTITIES)('with the daemon as $daemon', ({ daemon, uid }) => {
  const berth = berthRunBy(daemon);

  test(`commands run as uid ${uid}, which owns the home and has sudo`, async () => {
    const ann = await berth.addUser();
    expect(await ann.sh('touch file; echo $(id -u) $(whoami) $(stat -c %u . file) $(sudo id -u)')).toBe(
      `${uid} agent ${uid} ${uid} 0`,
    );
  });

  test('a timeout ends children under sudo', async () => {
    const ann = await berth.addUser();
    expect((await ann.run('sudo setsid -f sleep 300; sudo sleep 300', { timeout: 2 })).timed_out).toBe(true);
    expect((await ann.run('pgrep -cx sleep')).stdout).toBe('0\n');
  });

  test('a user can be deleted with files that sudo made', async () => {
    const ann = await berth.addUser();
    await ann.sh('sudo mkdir -m 700 locked; sudo touch locked/file');
    expect(await berth.admin.users.delete(ann.name)).toEqual({ pending: [] });
  });
});

import { describe, expect, test } from 'vitest';
import { berthRunBy, IDENTITIES } from '../support/identities.ts';

describe.each(IDENTITIES)('with the daemon as $daemon', ({ daemon, uid }) => {
  const berth = berthRunBy(daemon);

  test("the shell and the API edit each other's files", async () => {
    const ann = await berth.addUser();
    await ann.sh('echo shell > one');
    await ann.put('made/two', 'api\n');
    await ann.tool('edit_file', { path: 'one', old: 'shell', new: 'both' });
    expect(await ann.sh('sed -i s/api/both/ made/two; cat one made/two; stat -c %u one made made/two')).toBe(
      `both\nboth\n${uid}\n${uid}\n${uid}`,
    );
  });

  test('a replaced script still runs, and another member can still write it', async () => {
    const [ann, bob] = await Promise.all([berth.addUser(), berth.addUser()]);
    const family = await berth.addFolder([
      [ann, 'write'],
      [bob, 'write'],
    ]);
    await ann.sh(`echo 'echo old' > ${family}/run; chmod 755 ${family}/run`);
    await ann.put(`${family}/run`, 'echo new\n');
    expect(await bob.sh(`echo 'echo more' >> ${family}/run; ${family}/run`)).toBe('new\nmore');
  });

  test('what sudo made can be read, replaced and moved, and keeps its owner', async () => {
    const ann = await berth.addUser();
    await ann.sh(`sudo sh -c 'umask 077; mkdir locked; echo secret | tee locked/file > top'`);
    expect(await ann.list('locked')).toEqual(['locked/file']);
    expect(await ann.get('locked/file')).toBe('secret\n');
    await ann.put('locked/file', 'new');
    await ann.put('top', 'new');
    await ann.tool('move_file', { from: 'locked/file', to: 'locked/moved' });
    expect(await ann.sh(`sudo sh -c 'stat -c "%u %a" top locked/moved; cat top locked/moved'`)).toBe(
      '0 600\n0 600\nnewnew',
    );
    await ann.sh(`sudo sh -c 'head -c 2M /dev/zero | tee locked/large > /tmp/large'`);
    const megabytes = async () => {
      const { files, container } = (await ann.client.runtime.disk()).user.parts;
      return [files >> 20, container >> 20];
    };
    await expect.poll(megabytes, { interval: 1000 }).toEqual([2, 2]);
  });

  test('what sudo made goes to the trash, comes back, and can be erased', async () => {
    const ann = await berth.addUser();
    await ann.sh(
      `mkdir outer; sudo sh -c 'umask 077; mkdir locked outer/locked; echo secret | tee locked/file > outer/locked/file'`,
    );
    for (const path of ['locked', 'outer']) {
      const { trash_id } = await ann.tool('delete_file', { path, recursive: true });
      expect((await ann.run(`test -e ${path}`)).exit_code).toBe(1);
      await ann.client.trash.restore({ id: trash_id });
    }
    expect(await ann.sh('sudo cat locked/file outer/locked/file')).toBe('secret\nsecret');
    for (const path of ['locked', 'outer']) await ann.tool('delete_file', { path, recursive: true });
    expect(await ann.client.trash.empty()).toEqual({ erased: 2 });
    expect((await ann.client.trash.list()).items).toEqual([]);
  });
});

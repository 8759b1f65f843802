import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DataFolder } from '../../src/core/data-folder.ts';
import { loadSettings } from '../../src/core/load-settings.ts';
import { assemble } from '../../src/daemon/assemble/assemble.ts';
import { checkEngine } from '../../src/daemon/preflight.ts';
import { Commands } from '../../src/runtime/commands.ts';
import { openDatabase } from '../../src/store/database.ts';
import { SYSTEM_MIGRATIONS } from '../../src/store/system-schema.ts';
import { Berth } from '../support/berth.ts';
import { labelled } from '../support/docker.ts';
import { refusal } from '../support/fixtures.ts';

// The daemon's parts, in this process, since no route hands out a throwaway as such.
const berth = new Berth();
const data = new DataFolder(berth.dataDir);
const never = { signal: new AbortController().signal };
let parts: ReturnType<typeof assemble>;

const sh = async (computer, command) => (await new Commands(computer).run({ command })).stdout.head.trim();
const containers = () => labelled('container', berth.installation());
const addUser = (username, group = 'default') => parts.users.insert({ username, role: 'operator', group }).id;

beforeAll(async () => {
  mkdirSync(data.root);
  const settings = loadSettings({
    flags: { image_variant: 'base' },
    env: process.env,
    file: data.settingsFile,
  });
  const log = pino({ level: 'silent' });
  const db = openDatabase(data.systemDatabase, SYSTEM_MIGRATIONS);
  parts = assemble({
    settings,
    data,
    db,
    log,
    baseUrl: () => '',
    ...(await checkEngine(data, settings, log)),
  });
  await parts.images.ensure();
});

afterAll(async () => {
  await parts.runtime.close();
  parts.close();
  await berth.destroy();
});

test("it has the user's files and network and none of their programs, and is removed whatever happens", async () => {
  const ann = addUser('ann');
  await parts.sandboxes.withThrowaway(ann, never, (computer) =>
    sh(computer, 'echo mine > file; touch /tmp/left'),
  );
  writeFileSync(join(data.installs(ann), 'bin/git'), '');
  const failing = parts.sandboxes.withThrowaway(ann, never, async (computer) => {
    const seen = await sh(
      computer,
      'cat file; find /tmp /usr/local -mindepth 1; ls /sys/class/net; grep CapBnd /proc/self/status; touch /etc/x 2>&1',
    );
    expect(seen).toMatch(/^mine\neth0\nlo\nCapBnd:\t0+\n.*Read-only/);
    throw new Error('the work failed');
  });
  await expect(failing).rejects.toThrow('the work failed');
  const kid = addUser('kid', 'restricted');
  expect(
    await parts.sandboxes.withThrowaway(kid, never, (computer) => sh(computer, 'ls /sys/class/net')),
  ).toBe('lo');
  expect(await containers()).toEqual([]);
});

test('a revocation ends it for good, as does the signal', async () => {
  const bob = addUser('bob');
  await parts.sandboxes.withThrowaway(bob, never, async (computer) => {
    await sh(computer, 'true');
    const cut = expect(sh(computer, 'sleep 600')).rejects.toMatchObject(refusal('interrupted'));
    await parts.sandboxes.revoke(bob);
    expect(await containers()).toEqual([]);
    await cut;
    await expect(sh(computer, 'true')).rejects.toMatchObject(refusal('forbidden', 'access changed'));
  });
  const leaving = new AbortController();
  const left = parts.sandboxes.withThrowaway(bob, leaving, (computer) => sh(computer, 'sleep 600'));
  leaving.abort();
  await expect(left).rejects.toMatchObject(refusal('cancelled'));
  expect(await containers()).toEqual([]);
});

test('the timer restores a cleared firewall, also after a broken channel put it in doubt', async () => {
  const table = `table inet berth_${berth.installation()}`;
  await parts.sandboxes.withThrowaway(addUser('dan'), never, async (computer) => {
    await sh(computer, 'true');
    await berth.nft(`delete ${table}`);
    computer.host.networks.doubtFirewall();
    await parts.runtime.tendNetworks();
    expect(await berth.nft(`list ${table}`)).toContain('reject');
  });
});

test('one that a crash left behind is swept at boot', async () => {
  await new Promise<void>((resolve) => {
    void parts.sandboxes.withThrowaway(addUser('cat'), never, async (computer) => {
      await sh(computer, 'true');
      await computer.close();
      resolve();
      await new Promise(() => {});
    });
  });
  const [left] = await containers();
  await berth.start();
  expect([left.length, (await containers()).includes(left)]).toEqual([12, false]);
});

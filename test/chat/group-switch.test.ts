import { beforeAll, expect, test } from 'vitest';
import { type Client, createClient } from '../../src/client/index.ts';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { outline, sharedModel, Talk } from './support.ts';

const berth = sharedBerth();
const model = sharedModel(berth);
const ALL = ['default', 'quiet', 'restricted'];
let ann: Member;
let herself: Client;

async function keyOfAnn(scopes: 'approve'[]): Promise<Client> {
  const { key } = await berth.admin.keys.create({ name: `key${scopes}`, user: ann.name, scopes });
  return createClient({ url: berth.url, key });
}
const allowAll = () => berth.admin.users.update(ann.name, { group: 'default', allowed_groups: ALL });

beforeAll(async () => {
  ann = await berth.addUser();
  herself = await keyOfAnn(['approve']);
  await berth.admin.groups.set('quiet', {
    description: 'No commands.',
    rules: [{ effect: 'deny', tool: 'execute_cmd' }],
  });
});

test('only the member switches, only among what an admin allows, and an assignment leaves no way back', async () => {
  await expect(herself.switchGroup('quiet')).rejects.toMatchObject(refusal('forbidden', 'berth group allow'));
  await expect(berth.admin.users.update(ann.name, { allowed_groups: ['quiet'] })).rejects.toMatchObject(
    refusal('invalid_input', 'is in the group default'),
  );
  await expect(
    berth.admin.users.update(ann.name, { allowed_groups: ['default', 'quite'] }),
  ).rejects.toMatchObject(refusal('not_found', 'quiet'));
  expect((await berth.cli(['group', 'allow', ann.name, 'quiet', 'default'])).stdout).toContain(
    'among default, quiet',
  );
  expect((await herself.me()).allowed_groups).toContainEqual({ name: 'quiet', description: 'No commands.' });
  await expect(berth.admin.groups.delete('quiet')).rejects.toMatchObject(refusal('conflict', ann.name));
  for (const client of [await keyOfAnn([]), berth.admin.as(ann.name)])
    await expect(client.switchGroup('quiet')).rejects.toMatchObject(refusal('forbidden', 'approve scope'));
  await expect(herself.switchGroup('restricted')).rejects.toMatchObject(
    refusal('forbidden', 'default, quiet'),
  );

  expect(await herself.switchGroup('quiet')).toMatchObject({
    group: 'quiet',
    allowed_groups: ['default', 'quiet'],
  });
  const [entry] = (await herself.audit({ event: 'security.user_changed' })).entries;
  expect(entry).toMatchObject({ actor: ann.name, details: { group: 'default → quiet' } });
  expect((await berth.admin.users.update(ann.name, { role: 'operator' })).allowed_groups).toHaveLength(2);

  const { key } = await berth.admin.keys.create({ name: 'cli', user: ann.name, scopes: ['approve'] });
  const env = { BERTH_URL: berth.url, BERTH_API_KEY: key };
  expect((await berth.cli(['group', 'switch', 'default'], { env })).stdout).toBe(
    'You are in the group default.\n',
  );
  expect((await berth.cli(['group', 'switch', 'quiet'])).stderr).toContain('approve scope');

  await berth.admin.users.update(ann.name, { group: 'quiet' });
  await expect(herself.switchGroup('default')).rejects.toMatchObject(refusal('forbidden'));
});

test('between turns and within one, the tools and the hint follow from the next step', async () => {
  await allowAll();
  const talk = await Talk.begin(ann.client);
  model.script(
    async () => {
      await herself.switchGroup('quiet');
      return { calls: [['execute_cmd', { command: 'true' }]] };
    },
    { text: 'I cannot.' },
    { text: 'Now I can.' },
  );
  expect(outline((await talk.say('Run')).messages)).toEqual([
    'user',
    'assistant',
    'tool not_found',
    'assistant',
  ]);
  await herself.switchGroup('default');
  expect((await talk.say('Again')).last.text).toBe('Now I can.');
  expect(model.requests.map(({ tools }) => tools.includes('execute_cmd'))).toEqual([true, false, true]);
  expect(model.requests.map(({ messages }) => messages[0].text.includes('## Commands'))).toEqual([
    true,
    false,
    true,
  ]);
});

test('a switch to a sealed group ends the running command, and the turn goes on in the new computer', async () => {
  await allowAll();
  model.script(
    { calls: [['execute_cmd', { command: 'sudo echo begun; sleep 600' }]] },
    { calls: [['execute_cmd', { command: 'sudo -n true' }]] },
    { text: 'Sealed.' },
  );
  const talk = await Talk.begin(ann.client);
  await talk.send('Run');
  expect((await talk.until('output')).delta).toContain('begun');
  await herself.switchGroup('restricted');
  await talk.until('done');
  const messages = await talk.messages();
  expect(messages[2].error).toBeDefined();
  expect(messages[4].data.exit_code).toBeGreaterThan(0);
  expect(messages.at(-1).text).toBe('Sealed.');
  expect(model.requests.map(({ messages }) => messages[0].text.includes('It is sealed'))).toEqual([
    false,
    true,
    true,
  ]);
});

/** Writes the data folder of this version, and what it says of it: `npx tsx test/promises/make-data.ts`, as root. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { VERSION } from '../../src/core/package.ts';
import { ScriptedModel } from '../chat/scripted-model.ts';
import { Berth, Member } from '../support/berth.ts';
import { PASSWORD } from '../support/browser.ts';
import { skillText, zipOf } from '../support/skills.ts';
import { readEverything } from './data.ts';

// A start makes these again.
const LEFT_OUT = ['shipped', 'ballast', 'berth.lock', 'cli.key'];

const [berth, model] = [new Berth(), new ScriptedModel()];
try {
  await Promise.all([berth.start(), model.start()]);
  const key = await fill();
  const name = join(import.meta.dirname, 'data', VERSION);
  await berth.stop();
  // They are paths of this machine, and say what a container that is gone had mounted.
  berth.query('UPDATE computers SET mounts = NULL, mounts_start = NULL');
  berth.query('VACUUM');
  const excluded = LEFT_OUT.map((each) => `--exclude=./${each}`);
  await execa('tar', [
    '-czf',
    `${name}.tar.gz`,
    '--numeric-owner',
    '--format=posix',
    ...excluded,
    '-C',
    berth.dataDir,
    '.',
  ]);
  const says = await readEverything(await berth.start(), key);
  writeFileSync(`${name}.json`, `${JSON.stringify({ key, says }, null, 2)}\n`);
} finally {
  model.close();
  await berth.destroy();
}

async function fill(): Promise<string> {
  const { admin } = berth;
  const { id } = await admin.users.create({ username: 'ann', role: 'admin', password: PASSWORD });
  const ann = new Member(berth, 'ann', id);
  const { client } = ann;
  await berth.addUser('bob');
  await admin.groups.set('careful', { profile: 'sealed', rules: [{ effect: 'ask', path: ['shared'] }] });
  await admin.users.update('bob', { group: 'careful', role: 'viewer' });
  await admin.keys.create({ name: 'chat-app', scopes: ['act_for_users'] });
  await admin.folders.create('Città');
  await admin.folders.setMember('Città', 'ann', 'write');
  await admin.folders.setMember('Città', 'everyone', 'read');
  await admin.disk.setLimit({ kind: 'folder', name: 'Città' }, '5g');
  await client.projects.setMember(
    await client.projects.create({ name: 'Garden', description: 'Beds' }),
    'bob',
    'read',
  );
  await berth.as('bob').blocks.set('ann', true);

  await ann.sh(`mkdir notes && printf 'a\\r\\nb' > notes/plan.md && chmod 600 notes/plan.md && ln -s plan.md notes/link
    echo photo > shared/Città/报告.txt && echo roses > projects/ann/garden/beds
    printf '#!/bin/sh\\necho installed' > /usr/local/bin/hello && chmod +x /usr/local/bin/hello`);
  await ann.tool('write_file', { path: 'user-memory/tea.md', content: 'Likes green tea.\n' });
  await ann.tool('edit_file', { path: 'user-memory/tea.md', old: 'green tea', new: 'oolong' });
  await ann.tool('write_file', { path: 'shared-memory/wifi.md', content: 'It is on the fridge.\n' });
  await client.skills.upload(await zipOf({ 'SKILL.md': skillText('brew') }), { scope: 'mine' });
  await client.secrets.set('DEMO_API_KEY', { kind: 'variable', value: 'plain value' });
  await client.secrets.set('TOKEN', {
    kind: 'sensitive',
    value: 'sensitive value',
    binaries: ['git'],
    hosts: ['git.example.com'],
  });
  await client.timeZone.set('Europe/Rome');
  const schedule = await client.schedules.create({ command: 'echo ran', cron: '0 8 * * 1', paused: true });
  await client.schedules.run(schedule.id);
  while (!JSON.stringify(await client.schedules.runs(schedule.id)).includes('ran\\n'));

  await admin.providers.set('local', { kind: 'openai', base_url: model.url, key: 'sk-example' });
  await admin.models.set('scripted', { provider: 'local', name: 'scripted', context_tokens: 200_000 });
  model.script({ calls: [['read_file', { path: 'notes/plan.md' }]] }, { text: 'It has two lines.' });
  const conversation = await client.conversations.create({ title: 'The plan' });
  for await (const _ of client.conversations.say(conversation.id, { text: 'Read my plan' }));

  await client.snapshots.take('shared/Città');
  return (await admin.keys.create({ name: 'laptop', user: 'ann' })).key;
}

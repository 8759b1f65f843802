import { createClient } from '../../src/client/index.ts';
import type { Berth } from '../support/berth.ts';
import { Browser } from '../support/browser.ts';

/** What Berth says of a data folder that `make-data.ts` has filled. `key` is the one that it made for ann. */
export async function readEverything(berth: Berth, key: string) {
  const { admin } = berth;
  const ann = createClient({ url: berth.url, key });
  const run = async (command: string) => (await ann.tools.call('execute_cmd', { command })).data.stdout;
  const { conversations } = await ann.conversations.list();
  const { snapshots } = await ann.snapshots.list('shared/Città');
  const { schedules } = await ann.schedules.list();
  return {
    users: await admin.users.list(),
    signedIn: await (await new Browser(berth).signIn('ann')).who(),
    appUser: (await admin.apps.list()).apps,
    groups: await admin.groups.get('careful'),
    folders: await admin.folders.list(),
    projects: await ann.projects.list(),
    blocks: await berth.as('bob').blocks.list(),
    files: await run(
      `stat -c '%N %a' notes/*; cat notes/plan.md shared/Città/* projects/ann/garden/*; hello`,
    ),
    variable: await run('echo $DEMO_API_KEY; date +%Z -d 2026-01-01'),
    secrets: await ann.secrets.list(),
    skills: (await ann.skills.list()).skills.filter(({ scope }) => scope !== 'builtin'),
    found: (await ann.tools.call('memory_search', { query: 'oolong fridge' })).data,
    history: await ann.memory.history({ path: 'user-memory/tea.md' }),
    conversations,
    messages: await Promise.all(conversations.map(({ id }) => ann.conversations.messages(id))),
    providers: await admin.providers.list(),
    models: await admin.models.list(),
    schedules,
    runs: await Promise.all(schedules.map(({ id }) => ann.schedules.runs(id))),
    limits: (await admin.disk.list()).entries
      .filter(({ name }) => name === 'Città')
      .map(({ limit }) => limit),
    snapshot: (await ann.snapshots.files(snapshots[0].id, 'shared/Città')).entries.map(({ name, size }) => ({
      name,
      size,
    })),
    backup: (await admin.backup.status()).backup.repository,
  };
}

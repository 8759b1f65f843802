import { expect, onTestFinished, test } from 'vitest';
import { Tree } from '../../src/skills/tree.ts';
import { scratchFolder } from '../support/fixtures.ts';
import { drop, skillText } from '../support/skills.ts';

test('the watcher fires only when the index would change', async () => {
  const folder = scratchFolder();
  drop(folder, { 'a/SKILL.md': skillText('a') });
  const events = [];
  const tree = new Tree(folder, {
    onChange: () => events.push('change'),
    onError: (error) => events.push(error),
  });
  onTestFinished(() => tree.close());
  const read = async () => (await tree.inventory()).get('a');
  await read();

  drop(folder, {
    'a/SKILL.md': `${skillText('a', undefined, 'deps: [jq]\n')}More.`,
    'a/x.py': '',
    'stray.txt': '',
  });
  await expect.poll(read).toMatchObject({ deps: ['jq'] });
  expect(events).toEqual([]);

  drop(folder, { 'a/SKILL.md': skillText('a', 'Another.') });
  await expect.poll(() => events).toEqual(['change']);
});

import { beforeAll, beforeEach, expect, test } from 'vitest';
import { sharedModel } from '../chat/support.ts';
import { sharedBerth } from '../support/fixtures.ts';
import { memberOf } from '../support/groups.ts';
import { skillText } from '../support/skills.ts';
import { addWriter } from './support.ts';

const berth = sharedBerth({ offline: true });
const model = sharedModel(berth);
const TOPICS = [/\b(car|automobile)\b/, /\b(doctor|physician)\b/, /\b(dog|hound)\b/];
let sent: string[] = [];
let ann: Awaited<ReturnType<typeof addWriter>>;

/** A dimension for each topic, and one for all else. The second model has them the other way round. */
function embed(_: unknown, body: string): [number, unknown] {
  const { input, model: name } = JSON.parse(body);
  if (input.some((text) => text.includes('dense') && text.length > 500))
    return [400, { error: { message: 'the input length exceeds the context length' } }];
  if (input.some((text) => text.includes('poison'))) return [400, { error: { message: 'Filtered' } }];
  sent.push(...input);
  const data = input.map((text, index) => {
    const topics = TOPICS.map((topic) => Number(topic.test(text)));
    const embedding = [...topics, Number(!topics.includes(1))];
    return { index, embedding: name === 'second' ? embedding.reverse() : embedding };
  });
  return [200, { data: data.reverse(), usage: { prompt_tokens: input.length } }];
}

const use = (name: string) =>
  berth.admin.models.set('embedder', { provider: 'openai', name, purpose: 'embeddings' });

/** Once the index has caught up. */
async function settled(member, query: string, tool = 'memory_search') {
  let data = { hits: [], notice: '' };
  await expect
    .poll(async () => {
      data = await member.tool(tool, { query });
      return data.notice;
    })
    .toBeUndefined();
  return data.hits;
}
const find = async (query: string, member = ann) => (await settled(member, query)).map(({ path }) => path);

beforeAll(async () => {
  ann = await addWriter(berth);
});
beforeEach(() => {
  model.routes['/v1/embeddings'] = embed;
  sent = [];
});

test('a synonym is found only with a model, after the notes that have the word', async () => {
  await ann.write('user-memory/a.md', 'The automobile is blue.');
  await ann.write('user-memory/b.md', 'Wash the car.');
  await ann.write('user-memory/c.md', 'Buy milk.');
  await ann.write('skill/SKILL.md', skillText('garage', 'Services an automobile.'));
  await ann.tool('skill_register', { scope: 'mine', path: 'skill' });
  const byWords = { path: 'user-memory/b.md', snippet: 'Wash the car.' };
  expect(await ann.tool('memory_search', { query: 'car' })).toEqual({ hits: [byWords], partial: false });
  expect(await ann.tool('skill_search', { query: 'car' })).toEqual({ hits: [] });

  await use('first');
  expect(await settled(ann, 'car')).toEqual([
    byWords,
    { path: 'user-memory/a.md', snippet: 'The automobile is blue.', similar: true },
  ]);
  expect(await settled(ann, 'car', 'skill_search')).toMatchObject([{ id: 'garage', similar: true }]);
  expect((await ann.client.usage()).usage).toMatchObject([{ model: 'embedder', input_tokens: sent.length }]);
  expect(berth.query('SELECT * FROM note_vectors')).toEqual([]);
});

test('vectors outlast a restart, and follow edits, moves, deletes and a change of model', async () => {
  await berth.stop('SIGKILL');
  await berth.start();
  await ann.tool('move_file', { from: 'user-memory/a.md', to: 'user-memory/old/a.md' });
  expect(await find('car')).toEqual(['user-memory/b.md', 'user-memory/old/a.md']);
  await settled(ann, 'car', 'skill_search');
  expect(new Set(sent)).toEqual(new Set(['car']));

  await ann.write('user-memory/old/a.md', `${'Filler line.\n'.repeat(200)}Call the physician.`);
  expect(await find('car')).toEqual(['user-memory/b.md']);
  await use('second');
  expect(await find('doctor')).toEqual(['user-memory/old/a.md']);
  await ann.tool('delete_file', { path: 'user-memory/old', recursive: true });
  expect(await find('doctor')).toEqual([]);
  await ann.undo(await ann.latest('user-memory/old'));
  await ann.write('user-memory/refused.md', 'A hound, and poison.');
  await ann.write('user-memory/long.md', `A hound. ${'dense '.repeat(150)}`);
  expect(await find('doctor')).toEqual(['user-memory/old/a.md']);
  expect(await find('dog')).toEqual(['user-memory/long.md']);
});

test("a search finds nothing of another's, or that a rule hides", async () => {
  const bob = await memberOf(berth, {});
  for (const name of ['open', 'hidden'])
    await bob.tool('write_file', { path: `user-memory/${name}.md`, content: 'automobile' });
  expect(await find('car', bob)).toHaveLength(2);
  await berth.admin.groups.set(bob.name, { rules: [{ effect: 'deny', path: 'user-memory/hidden.md' }] });
  expect(await find('car', bob)).toEqual(['user-memory/open.md']);
});

test('when the model fails, words still find, with a notice', async () => {
  for (const reply of [
    [500, { error: { message: 'out of memory' } }],
    [200, { data: [] }],
  ]) {
    model.routes['/v1/embeddings'] = () => reply;
    const { text, data } = await ann.client.tools.call('memory_search', { query: 'car' });
    expect(data.hits).toMatchObject([{ path: 'user-memory/b.md' }]);
    expect(text).toContain('Searched by words alone');
    expect(await ann.tool('skill_search', { query: 'garage' })).toMatchObject({
      hits: [{ id: 'garage' }],
      notice: data.notice,
    });
  }
  // A provider's words may quote a note.
  await expect.poll(() => berth.output).toContain('openai: refused (500)');
  expect(berth.output).not.toContain('out of memory');
});

import { expect, onTestFinished, test } from 'vitest';
import { ownBerth, refusal } from '../support/fixtures.ts';
import { ScriptedModel } from './scripted-model.ts';
import { addModels, NEVER, outline, Talk } from './support.ts';

test('after a crash each conversation is valid and says what was interrupted, and an approval still waits', async () => {
  const berth = await ownBerth({ offline: true }).start();
  const model = await new ScriptedModel().start();
  onTestFinished(() => model.close());
  const ann = await berth.addUser();
  const [thinking, running, asking, finished] = await Promise.all(
    [1, 2, 3, 4].map(() => Talk.begin(ann.client)),
  );
  await expect(thinking.send('Hello')).rejects.toMatchObject(refusal('no_model', 'berth model add'));
  await addModels(berth, model);

  model.script(
    { text: 'Hello.' },
    { text: 'Let me', after: NEVER },
    { calls: [['execute_cmd', { command: 'echo x >>runs; echo begun; sleep 600' }]] },
    { calls: [['write_file', { path: 'shared-memory/note.md', content: 'kept' }]] },
  );
  await finished.say('Hello');
  await thinking.send('Think');
  await thinking.until('text');
  await running.send('Run');
  await running.until('output');
  await asking.send('Ask');
  const { approval_id } = await asking.until('approval');

  // The second stop is a clean one, and must leave the approval as well.
  for (const signal of ['SIGKILL', 'SIGTERM'] as const) {
    await berth.stop(signal);
    await berth.start();
  }
  for (const talk of [thinking, running, asking, finished]) talk.client = ann.client;
  expect(outline(await finished.messages())).toEqual(['user', 'assistant']);
  expect(outline(await thinking.messages())).toEqual(['user', 'interrupted']);
  expect(outline(await running.messages())).toEqual(['user', 'assistant', 'tool interrupted', 'interrupted']);
  expect(await asking.until('approval')).toMatchObject({ approval_id });

  model.script({ text: 'Saved.' }, { text: 'I will check.' });
  await berth.admin.approvals.decide(approval_id, 'approve');
  await asking.until('done');
  expect(outline(await asking.messages())).toEqual(['user', 'assistant', 'tool', 'assistant']);
  expect(await ann.get('shared-memory/note.md')).toBe('kept');
  expect((await running.say('Go on')).last.text).toBe('I will check.');
  expect(model.requests[1].messages.at(-2).text).toContain('may or may not have been done');
  expect(await ann.get('runs')).toBe('x\n');
});

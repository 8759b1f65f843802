import { deepEqual, equal, ok } from 'node:assert/strict';
import { WebSocket } from 'ws';
import type { ScriptedModel } from '../../test/chat/scripted-model.ts';
import type { Berth, Member } from '../../test/support/berth.ts';
import { until } from '../faults/until.ts';

type Work = (user: Member, turn: number) => Promise<void>;

/** Each checks its own result, so that a daemon cannot stay flat by failing. */
export const WORK = { command, job, files, terminal, chat } satisfies Record<string, Work>;

/** The model runs each message as a command, and then repeats the result. */
export async function addModel(berth: Berth, model: ScriptedModel): Promise<void> {
  model.otherwise = ({ messages }) => {
    model.script();
    const last = messages.at(-1);
    const command = /echo chat-\d+/.exec(last?.text ?? '')?.[0];
    return command && last?.role !== 'tool'
      ? { calls: [['execute_cmd', { command }]] }
      : { text: last?.text };
  };
  await berth.admin.providers.set('scripted', { kind: 'openai', base_url: model.url });
  await berth.admin.models.set('scripted', {
    provider: 'scripted',
    name: 'scripted',
    context_tokens: 200_000,
  });
}

/** A whole life: made, let into a folder, every kind of work, and deleted. */
export async function visitor(berth: Berth, folder: string, turn: number): Promise<void> {
  const user = await berth.addUser();
  for (const work of Object.values(WORK)) await work(user, turn);
  await berth.admin.folders.setMember(folder, user.name, 'write');
  await user.sh(`echo ${turn} > shared/${folder}/visit`);
  deepEqual((await berth.admin.users.delete(user.name)).pending, []);
}

/** Of the whole box, while the others work. */
export async function snapshot(berth: Berth): Promise<void> {
  const { exitCode, stderr } = await berth.cli(['snapshot', 'take', '--all']);
  equal(exitCode, 0, String(stderr));
}

async function command(user: Member, turn: number): Promise<void> {
  ok((await user.sh(`seq 2000; echo ${turn}`)).endsWith(`2000\n${turn}`));
}

/** One that its caller walks away from. */
async function job(user: Member): Promise<void> {
  for await (const event of user.client.exec.stream({ command: 'echo begun; sleep 60' })) {
    if (event.type === 'stdout') return;
  }
  throw new Error('The command printed nothing.');
}

async function files(user: Member, turn: number): Promise<void> {
  const filler = 'filler\n'.repeat(5000);
  for (const path of [`work/${turn}.md`, `user-memory/${turn % 10}.md`]) {
    await user.put(path, `old\n${filler}`);
    await user.tool('edit_file', { path, old: 'old', new: `new ${turn}` });
    equal(await user.get(path), `new ${turn}\n${filler}`);
  }
  deepEqual((await user.list('work')).length, 1);
  await user.tool('delete_file', { path: `work/${turn}.md` });
}

async function terminal({ client }: Member, turn: number): Promise<void> {
  const { id } = await client.terminals.create();
  let shown = '';
  const onData = (data: Uint8Array): void => {
    shown += Buffer.from(data);
  };
  const attached = client.terminals.attach(id, { WebSocket, onData });
  attached.write(`echo sum=$((${turn} + 1))\n`);
  await until('the terminal answers', () => shown.includes(`sum=${turn + 1}`));
  attached.write('exit 3\n');
  equal(await attached.closed, 3);
}

async function chat({ client }: Member, turn: number): Promise<void> {
  const { id } = await client.conversations.create();
  let answer = '';
  for await (const event of client.conversations.say(id, { text: `echo chat-${turn}` })) {
    if ('message' in event && event.message.role === 'assistant') answer = event.message.text;
  }
  ok(answer.includes(`chat-${turn}`), `The model's answer was: ${answer}`);
  await client.conversations.delete(id);
}

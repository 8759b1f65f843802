import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Step } from '../chat/scripted-model.ts';
import type { Berth } from '../support/berth.ts';

type Call = NonNullable<Step['calls']>[number];

export const run = (command: string): Call => ['execute_cmd', { command }];
export const delegate = (agent: string, more = {}): Call => ['delegate', { agent, task: 'Do it.', ...more }];
export const calling = (...calls: Call[]): Step => ({ calls });

export function addAgent(berth: Berth, id: string, frontMatter: string, body = `You are ${id}.`): void {
  const folder = join(berth.dataDir, 'agents', id);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'AGENT.md'), `---\n${frontMatter}\n---\n${body}\n`);
}

/** The results of a turn's calls, in the order in which they were made. */
export function results(messages) {
  const calls = messages.flatMap((message) => message.tool_calls ?? []);
  return calls.map(({ id }) => messages.find(({ call_id }) => call_id === id));
}

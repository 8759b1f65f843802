import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createClient } from '../../src/client/index.ts';
import type { Berth } from '../../test/support/berth.ts';
import { docker, expectText } from './callers.ts';
import { median, type Row, time } from './measure.ts';
import { addPerson } from './people.ts';

const ROUNDS = 4;
const TURNS = 30;
// About 500 bytes a result, so that a long conversation has some weight.
const COMMAND = { command: 'printf "%0500d\\n" 7' };

export async function* chatBenchmarks(berth: Berth): AsyncGenerator<Row> {
  const model = await instantModel();
  await berth.admin.providers.set('bench', { kind: 'openai', base_url: model.url });
  await berth.admin.models.set('bench', { provider: 'bench', context_tokens: 1_000_000 });
  const { key, container } = await addPerson(berth);
  const { conversations } = createClient({ url: berth.url, key });

  /** A turn adds two messages, and two more for each round. */
  async function turn(id: string, rounds: number): Promise<void> {
    model.begin(rounds);
    let results = 0;
    for await (const event of conversations.say(id, { text: 'Go' }))
      if (event.type === 'message' && event.message.role === 'tool' && event.message.data?.exit_code === 0)
        results++;
    if (results !== rounds) throw new Error(`${results} of ${rounds} commands ran.`);
  }

  async function grown(messages: number): Promise<string> {
    const { id } = await conversations.create({ title: 'Bench' });
    for (let count = 0; count < messages; count += 2 * ROUNDS + 2) await turn(id, ROUNDS);
    return id;
  }

  const rounds: number[] = [];
  const execs: number[] = [];
  const turns = { short: [] as number[], long: [] as number[] };
  try {
    for (let count = 0; count < TURNS; count++) {
      // New ones each time, since a measured turn makes its conversation longer.
      const [short, long] = [await grown(20), await grown(200)];
      turns.long.push(await time(() => turn(long, ROUNDS)));
      turns.short.push(await time(() => turn(short, ROUNDS)));
      rounds.push(...model.gaps);
      execs.push(await time(() => expectText(docker('exec', container, 'echo', 'hi'), 'hi')));
    }
  } finally {
    model.close();
  }
  yield {
    work: "A tool round, from the model's reply to its next request, the command included",
    baseline: 'docker exec',
    target: { faster: 3 },
    berthMs: median(rounds),
    baselineMs: median(execs),
  };
  yield {
    work: `A turn of ${ROUNDS} tool rounds after 200 messages`,
    baseline: 'after 20',
    target: { within: 2 },
    berthMs: median(turns.long),
    baselineMs: median(turns.short),
  };
}

/** Answers at once without reading the request, so that all the time between two requests is Berth's. */
async function instantModel() {
  let left = 0;
  let answeredAt: number | undefined;
  const gaps: number[] = [];
  const server = createServer((request, response) => {
    request.resume().on('end', () => {
      if (answeredAt !== undefined) gaps.push(performance.now() - answeredAt);
      const call = {
        index: 0,
        id: 'call',
        function: { name: 'execute_cmd', arguments: JSON.stringify(COMMAND) },
      };
      const choice =
        left-- > 0
          ? { delta: { tool_calls: [call] }, finish_reason: 'tool_calls' }
          : { delta: { content: 'Done.' }, finish_reason: 'stop' };
      response.setHeader('content-type', 'text/event-stream');
      answeredAt = performance.now();
      response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    gaps,
    begin(rounds: number): void {
      left = rounds;
      answeredAt = undefined;
      gaps.length = 0;
    },
    close: () => server.close().closeAllConnections(),
  };
}

import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { FORMATS, faultIn } from './wire-formats.ts';

export interface Step {
  text?: string;
  reasoning?: string;
  /** A string is sent as it is, in place of JSON. */
  calls?: [name: string, input: object | string, id?: string][];
  finish?: 'length';
  inputTokens?: number;
  /** Refuse the request. */
  status?: number;
  code?: string;
  headers?: Record<string, string>;
  /** After the content, end the reply cleanly, drop the connection, or wait for this. */
  after?: 'end' | 'drop' | Promise<unknown>;
}

export interface Seen {
  format: keyof typeof FORMATS;
  body: Record<string, unknown>;
  headers: IncomingMessage['headers'];
  /** The same in both formats. The first is the system prompt. */
  messages: { role: string; text: string }[];
  tools: string[];
  /** Berth hung up before the reply's end. */
  abandoned: boolean;
}

type Script = Step | ((request: Seen) => Step | Promise<Step>);

export const TITLE = 'A scripted title';

/** A model server in both wire formats. It answers as it is told, and refuses what a real one would. */
export class ScriptedModel {
  url = '';
  /** Without the system agent's. */
  requests: Seen[] = [];
  summaries: Seen[] = [];
  /** For when the steps have run out. */
  otherwise: Script = { status: 400, text: 'The script has run out.' };
  summarise: Script = { text: 'SUMMARY' };
  /** For other paths, such as /v1/models. */
  readonly routes: Record<
    string,
    (request: IncomingMessage, body: string) => [status: number, json: unknown]
  > = {};
  #steps: Script[] = [];
  #calls = 0;
  readonly #server = createServer((request, response) => void this.#answer(request, response));

  async start(): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1`;
    return this;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  /** Forgets what has been, and answers the next requests with these. */
  script(...steps: Script[]): void {
    this.#steps = steps;
    this.requests = [];
    this.summaries = [];
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const raw = await readText(request).catch(() => undefined);
    if (raw === undefined) return;
    const path = request.url?.split('?')[0] ?? '';
    const format = ({ '/v1/chat/completions': 'openai', '/v1/messages': 'anthropic' } as const)[path];
    const json = (status: number, body: unknown, headers = {}) =>
      void response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(body));
    if (!format)
      return json(...(this.routes[path]?.(request, raw) ?? [404, { error: { message: 'Not found' } }]));

    const wire = FORMATS[format];
    const body = JSON.parse(raw);
    const { headers } = request;
    const seen = {
      format,
      body,
      headers,
      messages: wire.read(body),
      tools: wire.toolNames(body),
      abandoned: false,
    };
    response.once('close', () => {
      seen.abandoned = !response.writableFinished;
    });
    const fault = faultIn(seen.messages);
    if (fault) return json(400, wire.error(400, fault));
    const script = this.#next(seen);
    const step = typeof script === 'function' ? await script(seen) : script;
    if (step.status)
      return json(step.status, wire.error(step.status, step.text ?? 'Refused', step.code), step.headers);

    const calls = (step.calls ?? []).map(([name, input, id = `call_${++this.#calls}`]) => ({
      id,
      name,
      json: typeof input === 'string' ? input : JSON.stringify(input),
    }));
    const [content, end] = wire.events(step, calls);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (step.after === 'drop') return void response.write(content, () => response.destroy());
    if (!step.after || step.after === 'end') return void response.end(step.after ? content : content + end);
    response.write(content);
    await step.after;
    response.end(end);
  }

  #next(seen: Seen): Script {
    const task = /^Task: (title|summary)\n/.exec(seen.messages[1]?.text ?? '')?.[1];
    if (task === 'title') return { text: `"${TITLE}"` };
    (task ? this.summaries : this.requests).push(seen);
    return task ? this.summarise : (this.#steps.shift() ?? this.otherwise);
  }
}

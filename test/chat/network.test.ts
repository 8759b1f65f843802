import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, connect as dial } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/chat/models/connect.ts';
import { faultOf } from '../../src/chat/models/faults.ts';
import { bounded, providerFetch } from '../../src/chat/models/network.ts';
import { readReply } from '../../src/chat/models/reply.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { refusal, scratchFolder } from '../support/fixtures.ts';

async function portOf(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

test('a private authority is trusted only from the bundle, also through a proxy, which loopback skips', async () => {
  const cwd = scratchFolder();
  const make = 'req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=own -addext';
  await execa('openssl', [...make.split(' '), 'subjectAltName=IP:127.0.0.1,DNS:models.test'], { cwd });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(cwd, name), 'utf8'));
  const port = await portOf(createTlsServer({ key, cert }, (_, response) => response.end('hello')));
  const tunnels: string[] = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url);
    const onward = dial(port, '127.0.0.1').on('error', () => socket.destroy());
    socket.on('error', () => onward.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(onward).pipe(socket);
  });
  const send = providerFetch(cert, { HTTPS_PROXY: `http://127.0.0.1:${await portOf(proxy)}` });

  const refused = await providerFetch('', {})(`https://127.0.0.1:${port}`).catch((error) => error);
  expect(faultOf(refused, { name: 'p', key: undefined }).error.details.reason).toBe('certificate');
  expect(await (await send(`https://127.0.0.1:${port}`)).text()).toBe('hello');
  expect(await (await send('https://models.test')).text()).toBe('hello');
  expect(tunnels).toEqual(['models.test:443']);
});

test.each([
  ['openai', 200],
  ['anthropic', 200],
  ['openai', 500],
] as const)('a reply that is one endless piece is given up for good (%s, %i)', async (kind, status) => {
  const server = createServer((_, response) => {
    response.writeHead(status, { 'content-type': 'text/event-stream' }).write('data: ');
    response.write(Buffer.alloc(LIMITS.providerReplyBytes, 'x'));
  });
  const base_url = `http://127.0.0.1:${await portOf(server)}`;
  const endpoint = { name: 'p', kind, base_url, key: 'key', fetch: providerFetch('', {}) };
  const { language } = await connect(endpoint, {
    name: 'm',
    context_tokens: 32_768,
    max_output_tokens: null,
  });
  const failure = await language
    .doStream({ prompt: [{ role: 'user', content: [{ type: 'text', text: 'Hi' }] }] })
    .then(({ stream }) => readReply(stream))
    .catch((error) => error);
  expect(faultOf(failure, endpoint)).toMatchObject(
    status === 200
      ? { passing: false, error: refusal('model_failed', '16 MiB') }
      : { error: { code: 'model_failed' } },
  );
});

test.each([
  [200, '成功', 200],
  [999, 'Denied', 599],
])('a reply with the status line %i %s is read', async (status, words, expected) => {
  const server = createServer(({ socket }) =>
    socket.end(`HTTP/1.1 ${status} ${words}\r\ncontent-length: 2\r\n\r\n{}`),
  );
  const response = await providerFetch('', {})(`http://127.0.0.1:${await portOf(server)}`);
  expect([response.status, await response.text()]).toEqual([expected, '{}']);
});

test.each([[['\n', '\n']], [['\r\n', '\r', '\n']]])(
  'events whose blank line comes in the pieces %j are not taken for one',
  async (ending) => {
    const event = ['data: ', 'x'.repeat(LIMITS.providerReplyBytes / 2), ...ending];
    const pieces = [...event, ...event].map((piece) => Buffer.from(piece));
    const reply = bounded(new Response(ReadableStream.from(pieces)));
    expect((await reply.text()).length).toBeGreaterThan(LIMITS.providerReplyBytes);
  },
);

import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { acceptSocket } from '../../src/http/sockets/accept.ts';
import { createUpgradingServer } from '../../src/http/sockets/upgrades.ts';
import { dial, PATIENT } from './support.ts';

/** Each of `outcomes` is an accepted socket, or why there is none. */
async function startServer() {
  const outcomes = [];
  const server = createUpgradingServer(async (incoming) => {
    outcomes.push(await acceptSocket(incoming).catch((error) => error));
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, outcomes, port: server.address().port };
}

test('pongs do not pile up for a peer that takes none, and the last ping is answered', async () => {
  const { outcomes, port } = await startServer();
  const { socket } = await dial(`http://127.0.0.1:${port}`);
  const [accepted] = outcomes;
  let [pings, lastPong] = [0, ''];
  accepted.on('ping', () => pings++).resume();
  socket.on('pong', (data) => {
    lastPong = String(data);
  });
  // As when the kernel's buffers are full.
  accepted._socket.cork();
  for (let count = 1; count <= 500; count++) socket.ping(String(count));
  await expect.poll(() => pings, PATIENT).toBe(500);
  expect(accepted.bufferedAmount).toBeLessThan(10);
  accepted._socket.uncork();
  await expect.poll(() => lastPong, PATIENT).toBe('500');
});

test('an idle socket is pinged, and one whose peer has stopped answering is dropped', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const { outcomes, port } = await startServer();
  const { socket } = await dial(`http://127.0.0.1:${port}`);
  const [accepted] = outcomes;
  accepted.resume();
  for (let beat = 0; beat < 6; beat++) {
    vi.advanceTimersByTime(30_000);
    await once(accepted, 'pong');
  }
  socket.pause();
  vi.advanceTimersByTime(90_000);
  expect(accepted.readyState).toBe(accepted.OPEN);
  vi.advanceTimersByTime(30_000);
  await once(accepted, 'close');
});

test('a server outlives a malformed handshake and a connection that it could not accept', async () => {
  const { server, outcomes, port } = await startServer();
  server.emit('error', new Error('accept ENOBUFS'));
  const socket = connect(port, '127.0.0.1');
  socket.write('GET / HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n');
  expect(await text(socket)).toContain('400 Bad Request');
  await expect.poll(() => outcomes, PATIENT).toMatchObject([{ code: 'cancelled' }]);
  await dial(`http://127.0.0.1:${port}`);
});

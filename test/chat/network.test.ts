import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { faultOf } from '../../src/chat/models/faults.ts';
import { providerFetch } from '../../src/chat/models/network.ts';
import { scratchFolder } from '../support/fixtures.ts';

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
    const onward = connect(port, '127.0.0.1').on('error', () => socket.destroy());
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

import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { loadSettings } from '../../src/core/load-settings.ts';
import { saveSettings } from '../../src/core/save-settings.ts';
import { CLI } from '../support/berth.ts';
import { scratchFolder } from '../support/fixtures.ts';

const settingsIn = (file, env = {}) => loadSettings({ flags: {}, env, file });

/** Starts Berth on a terminal, with an engine that is not there so that it stops after its questions. */
async function startOnTerminal(data: string, answers: string[], env = {}): Promise<string> {
  const child = execa('script', ['-qec', `'${process.execPath}' '${CLI}' serve`, '/dev/null'], {
    env: { PATH: process.env.PATH, BERTH_DATA_DIR: data, DOCKER_HOST: `unix://${data}/none.sock`, ...env },
    extendEnv: false,
    reject: false,
  });
  let unanswered = '';
  child.stdout.on('data', (piece) => {
    unanswered += piece;
    if (!/(reach Berth|open it)\? /.test(unanswered)) return;
    unanswered = '';
    child.stdin.write(answers.shift() ?? '\x03');
  });
  return (await child).stdout;
}

test('a first start on a terminal asks once, and saves the address', async () => {
  const data = join(scratchFolder(), 'new');
  expect(await startOnTerminal(data, ['maybe\r', 'Yes\r', 'not/an address\r', 'Box.local\r'])).toContain(
    'Saved in',
  );
  expect(settingsIn(join(data, 'berth.yaml'))).toMatchObject({
    host: '0.0.0.0',
    public_url: 'http://box.local:7420',
  });
  expect(await startOnTerminal(data, [])).toMatch(/^(?!.*other devices).*Docker engine/s);
});

test('Enter keeps Berth on loopback, Ctrl-C saves nothing, and a given host is not asked about', async () => {
  const data = scratchFolder();
  const file = join(data, 'berth.yaml');
  expect(await startOnTerminal(data, ['\x03'])).toContain('Nothing was changed');
  expect(await startOnTerminal(data, [], { BERTH_HOST: '127.0.0.1' })).not.toContain('other devices');
  expect(existsSync(file)).toBe(false);
  await startOnTerminal(data, ['\r']);
  expect(readFileSync(file, 'utf8')).toBe('host: 127.0.0.1\n');
});

test.each([
  ['comments alone', '# mine\n', 7420],
  ['an empty document', '---\n# mine\n', 7420],
  ['a BOM, CRLF and an empty key', '\ufeffPort: 8000 # mine\r\nHost:\r\nPublic-URL: ""', 8000],
  ['braces', '{port: 8000} # mine', 8000],
  ['UTF-16', Buffer.from('\ufeff# mine\nport: 8000\n', 'utf16le'), 8000],
])('saving to a file with %s loses nothing', (_, content, port) => {
  const folder = join(scratchFolder(), 'data');
  const file = join(folder, 'berth.yaml');
  mkdirSync(folder);
  writeFileSync(file, content, { mode: 0o600 });
  const saved = { host: '0.0.0.0', public_url: 'http://box:8000' };
  saveSettings(file, saved);
  expect(settingsIn(file)).toMatchObject({ ...saved, port });
  expect(readFileSync(file, 'utf8')).toContain('# mine');
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test.each([
  ['BERTH_PUBLIC_URL', 'https://example.com/berth', 'no path'],
  ['BERTH_ALLOWED_ORIGINS', '*', 'such as https://'],
  ['BERTH_ALLOWED_HOSTS', 'http://box', 'no scheme'],
  ['BERTH_TRUSTED_PROXIES', 'caddy', 'a range'],
])('%s=%s stops the start', (name, value, words) => {
  expect(() => settingsIn(join(scratchFolder(), 'berth.yaml'), { [name]: value })).toThrow(words);
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { loadSettings, unknownVariables } from '../../src/core/load-settings.ts';
import { scratchFolder } from '../support/fixtures.ts';

function load({ yaml = undefined, env = {}, flags = {} }) {
  const file = join(scratchFolder(), 'berth.yaml');
  if (yaml !== undefined) writeFileSync(file, yaml);
  return loadSettings({ file, env, flags });
}

test('has defaults with no file, an empty one or one of comments', () => {
  for (const yaml of [undefined, '', '# nothing\n', 'port:\n']) {
    expect(load({ yaml })).toMatchObject({ host: '127.0.0.1', port: 7420, image_variant: 'standard' });
  }
});

test('takes a flag before the environment, and that before the file', () => {
  const yaml = 'port: 1\nhost: a\ncontainer_pids: 100';
  expect(load({ yaml, env: { BERTH_PORT: '2', BERTH_HOST: 'b' }, flags: { port: '3' } })).toMatchObject({
    port: 3,
    host: 'b',
    container_pids: 100,
  });
});

test.each([
  ['a BOM and CRLF', Buffer.from('\ufeffport: 81\r\nimage_variant: base\r\n')],
  ['UTF-16', iconv.encode('port: 81\nimage_variant: base\n', 'utf16le', { addBOM: true })],
  ['UTF-16 with no BOM', iconv.encode('port: 81\nimage_variant: base\n', 'utf16be')],
  ['Windows-1252', iconv.encode('# città\nport: 81\nimage_variant: base\n', 'win1252')],
  ['other letter case and dashes', 'Port: "81"\nImage-Variant: BASE\n'],
])('reads a file saved with %s', (_, yaml) => {
  expect(load({ yaml })).toMatchObject({ port: 81, image_variant: 'base' });
});

test.each([
  [{ yaml: 'prot: 1' }, /berth\.yaml: prot: unknown key \(did you mean "port"\?\)/],
  [{ yaml: 'port:7420' }, /space after the colon/],
  [{ yaml: 'port: 1\nPORT: 2' }, /port is set twice/],
  [{ yaml: 'port: [' }, /line \d/],
  [{ yaml: 'container_memory: 512' }, /container_memory: expected a size with a unit/],
  [{ env: { BERTH_PORT: 'eighty' } }, /BERTH_PORT: port: expected number/],
  [{ env: { BERTH_BOOTSTRAP_KEY: 'hunter2' } }, /^(?!.*hunter2).*32 hex digits/],
  [{ flags: { image_variant: 'huge' } }, /--image-variant.*"base"\|"standard"\|"full"/],
  [{ flags: { extra_apt: '--allow-unauthenticated' } }, /expected a package name/],
])('names the source and the cause of %j', (sources, message) => {
  expect(() => load(sources)).toThrow(message);
});

test('reads sizes and package lists as people write them', () => {
  const env = { BERTH_CONTAINER_MEMORY: '1.5 GiB', BERTH_EXTRA_PIP: 'numpy>=2,<3, httpx[http2,cli] rich' };
  expect(load({ env, yaml: 'extra_apt: [tree, g++]' })).toMatchObject({
    container_memory: 1.5 * 2 ** 30,
    extra_pip: ['numpy>=2,<3', 'httpx[http2,cli]', 'rich'],
    extra_apt: ['tree', 'g++'],
  });
});

test('falls back to NODE_EXTRA_CA_CERTS only if that file exists', () => {
  const existing = import.meta.filename;
  expect(load({ env: { NODE_EXTRA_CA_CERTS: existing } }).ca_bundle).toBe(existing);
  expect(load({ env: { NODE_EXTRA_CA_CERTS: '/absent.pem' } }).ca_bundle).toBeUndefined();
  expect(load({ env: { NODE_EXTRA_CA_CERTS: existing, BERTH_CA_BUNDLE: '/a.pem' } }).ca_bundle).toBe(
    '/a.pem',
  );
});

test('points out a mistyped variable', () => {
  expect(unknownVariables({ BERTH_PROT: '1', BERTH_PORT: '1', BERTH_YES: '1', PATH: '' })).toEqual([
    'BERTH_PROT is not a setting and is ignored (did you mean "port"?)',
  ]);
});

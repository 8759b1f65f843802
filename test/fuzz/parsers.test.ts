import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rangeMatcher } from '../../src/core/addresses.ts';
import { BerthError } from '../../src/core/errors.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { loadSettings } from '../../src/core/load-settings.ts';
import { saveSettings } from '../../src/core/save-settings.ts';
import { scratchFolder } from '../support/fixtures.ts';
import { mutationsOf } from './mutations.ts';
import { PARSERS } from './parsers.ts';

test.each(Object.entries(PARSERS))('a damaged %s is refused clearly, or read soundly', (_, parser) => {
  for (const example of parser.examples) expect(parser.read(example), example).toBeDefined();
  fc.assert(
    fc.property(mutationsOf(parser.examples, parser.words), (text) => {
      unlessRefused(() => parser.read(text))?.();
    }),
  );
});

test('a damaged berth.yaml is refused clearly, or gives settings that work and outlast a save', () => {
  const file = join(scratchFolder(), 'berth.yaml');
  const load = () => loadSettings({ flags: {}, env: {}, file });
  const examples = [
    '# Ours\nport: 7420\npublic_url: https://berth.example:443/\ncontainer_memory: 2g\nlive_attach: no\n',
    'trusted_proxies: [10.0.0.0/8, "::1", "::ffff:10.0.0.1/120"]\nnetwork_allow:\n  - 10.0.0.1:80\n',
    '---\nHost: &h box\nallowed-hosts: [*h]\nextra_pip: a[b,c]>=2,<3 d\npreview_ports: 7421-7440\n',
    '{ user_disk_limit: 50%, container_cpus: "1.5", time_zone: Europe/Rome, host_paths: /a=/b }',
  ];
  const words = [
    '&h ',
    '*h',
    '!!set ',
    '!!binary ',
    '!!omap ',
    '<<: ',
    '? ',
    '---\n',
    '.inf',
    'null',
    '{toString: 1}',
  ];
  fc.assert(
    fc.property(mutationsOf(examples, words), (text) => {
      writeFileSync(file, text);
      const settings = examples.includes(text) ? load() : unlessRefused(load);
      if (!settings) return;
      expect(JSON.stringify(settings)).not.toMatch(/null[,}]/);
      rangeMatcher(settings.trusted_proxies);
      saveSettings(file, { host: '0.0.0.0' });
      expect({ ...load(), allowed_hosts: [] }).toEqual({ ...settings, host: '0.0.0.0', allowed_hosts: [] });
    }),
  );
});

test('a data address of the size of a whole body, with no end to its type, is refused', () => {
  const url = `data:${'x'.repeat(LIMITS.contentBodyBytes)}`;
  expect(() => PARSERS['data address'].read(url)).toThrow('base64');
});

function unlessRefused<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof BerthError)) throw error;
    expect(['invalid_input', 'too_large', 'forbidden']).toContain(error.code);
    // The engine's own words mean that a slip was caught and passed on.
    expect(error.message).not.toMatch(/Cannot (read|convert)|is not a function|call stack|\[object /);
    expect(error.message.length).toBeLessThan(6000);
    return undefined;
  }
}

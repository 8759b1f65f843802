import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCertificates, recipe } from '../../src/runtime/image/recipe.ts';
import { scratchFolder } from '../support/fixtures.ts';

const plain = {
  image_variant: 'base',
  extra_apt: ['a', 'b'],
  extra_pip: [],
  extra_npm: [],
  owner: { uid: 1, gid: 1 },
  certificates: '',
};
const tags = (change, refreshedAt = 'never') => {
  const { tools, site } = recipe({ ...plain, ...change }, refreshedAt);
  return { tools: tools.tag, site: site.tag };
};

test('each input changes the tag, and only a variant or a refresh the slow layer', () => {
  const quick = [
    { extra_apt: ['c'] },
    { extra_pip: ['c'] },
    { extra_npm: ['c'] },
    { owner: { uid: 2, gid: 1 } },
    { certificates: 'x' },
  ];
  const all = [
    tags({}),
    ...quick.map((change) => tags(change)),
    tags({ image_variant: 'full' }),
    tags({}, 'today'),
  ];
  expect(new Set(all.map(({ site }) => site)).size).toBe(all.length);
  expect(new Set(all.map(({ tools }) => tools)).size).toBe(3);
  expect(tags({ extra_apt: ['b', 'a', 'a'] })).toEqual(tags({}));
});

test('takes the certificates from a bundle, and never its private key', () => {
  const file = join(scratchFolder(), 'bundle.pem');
  const pem = (kind) => `-----BEGIN ${kind}-----\nAAAA\n-----END ${kind}-----\n`;
  writeFileSync(file, `\ufeff${pem('PRIVATE KEY')}${pem('CERTIFICATE')}`.replaceAll('\n', '\r\n'));
  expect(readCertificates(file)).toBe(pem('CERTIFICATE'));
  writeFileSync(file, pem('PRIVATE KEY'));
  expect(() => readCertificates(file)).toThrow('Cannot use the CA bundle');
});

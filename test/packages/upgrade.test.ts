import { expect, test } from 'vitest';
import { refusal, sharedBerth } from '../support/fixtures.ts';
import { cutOffNetwork, keptFiles, make, serveRegistry } from './support.ts';

const berth = sharedBerth();

test('installs follow an upgrade to another image, with its sources where kept files do not do', async () => {
  await cutOffNetwork(berth);
  const ann = await berth.addUser();
  // The new image has a later jq. `picky` cannot go with its Tesseract, but a later version can.
  await make(
    ann,
    `deb plain 1; deb jq 0.1; deb picky 1 'Conflicts: tesseract-ocr\\n'; publish; wheel demo 1.0
    sudo apt-get update; sudo apt-get install plain picky jq; pip install demo
    rm sources/apt/*; deb picky 2; publish`,
  );
  await berth.stop();
  await berth.start({ BERTH_IMAGE_VARIANT: 'standard' });
  await expect.poll(async () => (await ann.run('command -v node')).exit_code).toBe(0);

  expect(await ann.sh('plain; picky; demo; jq -n 1+1; command -v tesseract')).toBe(
    'plain 1\npicky 2\ndemo 1.0\n2\n/usr/bin/tesseract',
  );
  expect(await keptFiles(ann)).toEqual(expect.not.arrayContaining(['picky_1_all.deb']));
  expect((await ann.client.packages.list()).unrestored).toEqual([]);
});

test('npm works with and without sudo and through the API, and its packages last', async () => {
  await berth.stop();
  await berth.start({ BERTH_IMAGE_VARIANT: 'standard' });
  const ann = await berth.addUser();
  const { packages } = ann.client;
  await make(
    ann,
    `tarball demo 1.0.0; tarball demo 2.0.0; tarball other 1.0.0
    tarball broken 1.0.0 ',"scripts":{"install":"exit 1"}'`,
  );
  await serveRegistry(ann);
  await ann.sh('sudo npm install -g demo@2 && npm install -g ./sources/npm/other-1.0.0.tgz');
  expect((await packages.install(['npm:demo@^1'])).packages).toEqual([
    { kind: 'npm', name: 'demo', version: '1.0.0' },
  ]);
  expect(await packages.missing(['npm:demo@1', 'npm:demo@2', 'npm:demo@latest'])).toEqual({
    missing: ['npm:demo@2'],
  });
  expect((await packages.outdated('npm')).packages).toMatchObject([{ name: 'demo', latest: '2.0.0' }]);
  await packages.update(['npm:demo']);
  await packages.remove(['npm:other']);
  for (const [spec, code] of [
    ['npm:nothing', 'unknown_package'],
    ['npm:demo@9', 'unknown_version'],
    ['npm:broken', 'build_failed'],
  ]) {
    await expect(packages.install([spec])).rejects.toMatchObject(refusal(code));
  }

  await ann.client.runtime.recreate();
  expect(
    await ann.sh(
      `cd /tmp; echo 'require("demo")' > a.js; demo; node a.js; sudo node a.js; ! command -v other`,
    ),
  ).toBe('demo 2.0.0\ndemo 2.0.0\ndemo 2.0.0');
  await expect(packages.install(['npm:other'])).rejects.toMatchObject(refusal('source_unavailable'));
});

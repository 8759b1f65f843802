import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { docker } from '../support/docker.ts';
import { ownBerth, refusal } from '../support/fixtures.ts';
import { toolsTag } from '../support/tools-tag.ts';

const BUILDS = { timeout: 900_000 };

// A wheel and an npm tarball, served with a certificate that nothing trusts yet.
const PACKAGE_SERVER = String.raw`
cd /tmp
openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext "subjectAltName=IP:$(hostname -i),DNS:localhost"
mkdir package demo-1.0.dist-info
echo '{"name":"demo","version":"1.0.0"}' > package/package.json; echo 'module.exports = "from npm"' > package/index.js
tar czf demo.tgz package
echo 'WORD = "from pip"' > demo.py
printf 'Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n' > demo-1.0.dist-info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' > demo-1.0.dist-info/WHEEL; touch demo-1.0.dist-info/RECORD
python3 -m zipfile -c demo-1.0-py3-none-any.whl demo.py demo-1.0.dist-info
cat > serve.py <<END
import http.server, ssl
server = http.server.HTTPServer(("", 8443), http.server.SimpleHTTPRequestHandler)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER); context.load_cert_chain("cert.pem", "key.pem")
server.socket = context.wrap_socket(server.socket, server_side=True)
open("listening", "w").close(); server.serve_forever()
END
python3 -m http.server 8080 &
python3 serve.py`;

test('the standard image does real work for each of two users', BUILDS, async () => {
  const berth = await ownBerth().start({ BERTH_IMAGE_VARIANT: 'standard' });
  const [ann, bob] = await Promise.all([berth.addUser(), berth.addUser()]);
  for (const user of [ann, bob]) {
    expect(
      await user.sh(
        `python3 -c 'import docx, matplotlib, openpyxl, pypdf, reportlab; print(6 * 7)'; node -p '6 * 7'`,
      ),
    ).toBe('42\n42');
    expect(
      await user.sh(
        'ffmpeg -v error -f lavfi -i sine=d=1 a.wav; ffprobe -v error -show_entries format=duration -of csv=p=0 a.wav',
      ),
    ).toBe('1.000000');
  }
  expect(
    await ann.sh(
      'magick -size 400x100 -pointsize 60 -font Liberation-Sans label:Berth a.png; tesseract a.png - 2>/dev/null',
    ),
  ).toBe('Berth');
  await ann.sh('sudo apt-get install cowsay');
  expect(await ann.sh('/usr/games/cowsay moo')).toContain('< moo >');
  expect((await bob.run('/usr/games/cowsay moo')).exit_code).toBe(127);
});

test('the full image adds compilers, pandoc, gh and pandas', BUILDS, async () => {
  const berth = await ownBerth().start({ BERTH_IMAGE_VARIANT: 'full' });
  const ann = await berth.addUser();
  expect((await ann.run(`echo 'int main(){return 7;}' | gcc -xc - && ./a.out`)).exit_code).toBe(7);
  expect(await ann.sh(`gh --version >/dev/null && python3 -c 'import pandas' && echo '*a*' | pandoc`)).toBe(
    '<p><em>a</em></p>',
  );
});

test('extra packages and the CA bundle are built in, once, however many ask', BUILDS, async () => {
  const berth = await ownBerth().start();
  const { image: plain } = await berth.admin.image.status();
  const server = await docker('run', '--detach', '--init', plain, 'bash', '-c', PACKAGE_SERVER);
  onTestFinished(() => docker('rm', '--force', server));
  const inServer = (command) => docker('exec', server, 'sh', '-c', command);
  await inServer('until [ -e /tmp/listening ] && curl -so /dev/null localhost:8080; do sleep .1; done');
  const address = await inServer('hostname -i');
  const bundle = join(berth.scratch, 'ca.pem');
  writeFileSync(bundle, await inServer('cat /tmp/cert.pem'));

  await berth.stop();
  const extras = {
    BERTH_EXTRA_APT: 'tree',
    // Debian's pip cannot speak TLS to a bare address.
    BERTH_EXTRA_PIP: `http://${address}:8080/demo-1.0-py3-none-any.whl`,
    BERTH_EXTRA_NPM: `https://${address}:8443/demo.tgz`,
  };
  await berth.start({ ...extras, BERTH_IMAGE_VARIANT: 'standard', BERTH_CA_BUNDLE: bundle }, 'listening');
  const builds = await Promise.all([1, 2, 3].map(() => berth.cli(['image', 'build', '--json'])));
  expect(
    builds.map(({ exitCode }) => exitCode),
    builds[0].stdout,
  ).toEqual([0, 0, 0]);
  expect(new Set(builds.map(({ stdout }) => JSON.parse(stdout).image)).size).toBe(1);
  expect(berth.output.match(/Adding this installation's/g)).toHaveLength(1);

  const ann = await berth.addUser();
  expect(
    await ann.sh(`command -v tree; python3 -c 'import demo; print(demo.WORD)'; node -p "require('demo')"`),
  ).toBe('/usr/bin/tree\nfrom pip\nfrom npm');
  await ann.run('cat > /tmp/both.tar', { stdin: await inServer('cd /tmp; tar c cert.pem key.pem serve.py') });
  await ann.sh('cd /tmp; tar xf both.tar; python3 serve.py & until [ -e listening ]; do sleep .1; done');
  const url = 'https://localhost:8443/serve.py';
  expect(
    await ann.sh(
      `curl -sSf ${url} | head -c 6; sudo curl -sSf ${url} | head -c 6; node -e "fetch('${url}').then((r) => console.log(r.ok))"`,
    ),
  ).toBe('importimporttrue');
});

test('refresh builds under a new tag that lasts, and idle computers move to it', BUILDS, async () => {
  const berth = await ownBerth().start();
  const ann = await berth.addUser();
  await ann.sh('echo kept > file');
  const old = await ann.client.runtime.status();

  const refresh = await berth.cli(['image', 'refresh']);
  const { image } = await berth.admin.image.status();
  expect(refresh).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining(image),
    stderr: expect.stringContaining('Building'),
  });
  expect(image).not.toBe(old.image);
  await expect
    .poll(async () => (await ann.client.runtime.status()).container_id)
    .toSatisfy((id) => id && id !== old.container_id);
  expect(await ann.sh('cat file')).toBe('kept');

  await berth.stop();
  await berth.start();
  expect((await ann.client.runtime.status()).image).toBe(image);
});

test('a build that fails names its cause, and leaves the last image in use', BUILDS, async () => {
  const broken = { BERTH_EXTRA_APT: 'no-such-package-at-all' };
  const first = await ownBerth().cli(['serve'], { env: broken });
  expect(first).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Unable to locate package no-such-package-at-all'),
  });

  const berth = await ownBerth().start();
  await berth.stop();
  await berth.start(broken);
  expect(berth.output).toContain('Computers stay on');
  expect((await berth.fetch('GET', '/readyz')).status).toBe(200);
  expect(await (await berth.addUser()).sh('echo works')).toBe('works');
});

test('during the first build a command says that it waits, and a user can be deleted', BUILDS, async () => {
  const silent =
    'import socket, time; server = socket.create_server(("", 8080)); print(flush=True); time.sleep(900)';
  const server = await docker('run', '--detach', toolsTag('base'), 'python3', '-c', silent);
  onTestFinished(() => docker('rm', '--force', server));
  await expect.poll(() => docker('logs', '--timestamps', server)).not.toBe('');
  const address = await docker('exec', server, 'hostname', '-i');

  const berth = await ownBerth().start(
    { BERTH_EXTRA_PIP: `http://${address}:8080/slow-1-py3-none-any.whl` },
    'listening',
  );
  const ann = await berth.addUser();
  const waiting = berth.cli(['exec', '--user', ann.name, 'true']);
  expect(String(await once(waiting.stderr, 'data'))).toContain('is being built');
  waiting.kill();
  expect(await berth.admin.users.delete(ann.name)).toEqual({ pending: [] });
  await expect(berth.admin.ready()).rejects.toMatchObject(refusal('image_unavailable', 'is being built'));
  await expect.poll(() => berth.output).toMatch(/While the image is built.*\n.*\/setup#/);
  await berth.stop();
});

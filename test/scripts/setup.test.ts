import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa, execaSync } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';

const NOBODY = 65534;
const BASICS = 'bash cat cksum dirname env find grep id mkdir rm sed sh sleep sort tail uname'.split(' ');

/** A copy of the scripts in a project that has no dependencies and builds by copying. */
function project() {
  const root = mkdtempSync(join(tmpdir(), 'berth-setup-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  chmodSync(root, 0o755);
  cpSync(join(import.meta.dirname, '../../scripts'), join(root, 'scripts'), { recursive: true });

  const write = (path, text, mode = 0o644) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode });
  };
  write('package.json', JSON.stringify({ name: 'sample', scripts: { build: 'cp -R src dist' } }));
  write('package-lock.json', JSON.stringify({ name: 'sample', lockfileVersion: 3, packages: { '': {} } }));
  write('tsconfig.json', '{}');
  write('vite.config.ts', '');
  write('src/main.js', 'first');

  /** A PATH with no docker, sudo or apt-get: only the basics, and the given one-line stand-ins. */
  const barePath = (standIns) => {
    for (const [name, line] of Object.entries(standIns)) write(`bin/${name}`, `#!/bin/sh\n${line}\n`, 0o755);
    for (const name of BASICS.filter((basic) => !(basic in standIns))) {
      symlinkSync(execaSync('sh', ['-c', `command -v ${name}`]).stdout, join(root, 'bin', name));
    }
    return { extendEnv: false, env: { PATH: join(root, 'bin') } };
  };

  const setup = (options = {}, args = []) =>
    execa(join(root, 'scripts/setup'), args, { cwd: root, stdin: 'ignore', reject: false, ...options });

  return { root, write, barePath, setup };
}

describe('npm packages and the build', () => {
  test('a second run does nothing, and a change repeats only its own step', async () => {
    const { root, write, setup } = project();
    expect((await setup()).stderr).toMatch(/Installing npm packages.*Building: done/s);
    expect(await setup()).toMatchObject({ exitCode: 0, stdout: '', stderr: '' });

    rmSync(join(root, 'src/main.js'));
    write('src/renamed.js', 'first');
    expect((await setup()).stderr).toMatch(/^Building/);
    expect(existsSync(join(root, 'dist/renamed.js'))).toBe(true);
    expect(existsSync(join(root, 'dist/main.js'))).toBe(false);

    write('package-lock.json', `${readFileSync(join(root, 'package-lock.json'))}\n`);
    const { stderr } = await setup();
    expect(stderr).toContain('Installing npm packages');
    expect(stderr).not.toContain('Building');
  });

  test('a failed build shows its output and is tried again', async () => {
    const { write, setup } = project();
    write('package.json', JSON.stringify({ scripts: { build: 'mkdir dist; echo type error; exit 2' } }));
    const failure = { exitCode: 1, stderr: expect.stringContaining('| type error') };
    expect(await setup()).toMatchObject(failure);
    expect(await setup()).toMatchObject(failure);
  });
});

describe('refusals', () => {
  const node = 'echo v22.0.0';

  test.each(['v18.20.8', 'v20.18.3', 'v20.9.0'])('Node %s is too old', async (version) => {
    const { barePath, setup } = project();
    const { exitCode, stderr } = await setup(barePath({ node: `echo ${version}` }));
    expect(exitCode).toBe(1);
    expect(stderr).toContain(`Node.js 20.19 or later, and this is ${version}`);
  });

  test('a dead DOCKER_HOST is named, and no other engine is started', async () => {
    const { root, setup } = project();
    const host = `unix://${root}/absent.sock`;
    const { exitCode, stderr } = await setup({ env: { DOCKER_HOST: host } });
    expect(exitCode).toBe(1);
    expect(stderr).toContain(`the engine at DOCKER_HOST (${host}) does not answer`);
    expect(stderr).not.toContain('Starting');
  });

  test('a client that is too old for the engine is named, and no other engine is started', async () => {
    const { barePath, setup } = project();
    const docker = 'echo "client version 1.41 is too old. Minimum supported API version is 1.44" >&2; exit 1';
    const { exitCode, stderr } = await setup(barePath({ node, docker }));
    expect(exitCode).toBe(1);
    expect(stderr).toContain('share no version of the API');
  });

  test('a dead context is named, with the way back', async () => {
    const { root, setup } = project();
    const env = { DOCKER_CONFIG: join(root, 'docker'), DOCKER_HOST: undefined, DOCKER_CONTEXT: undefined };
    await execa('docker', ['context', 'create', 'away', '--docker', `host=unix://${root}/absent.sock`], {
      env,
    });
    await execa('docker', ['context', 'use', 'away'], { env });

    const { exitCode, stderr } = await setup({ env });
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/context "away" does not answer.*docker context use default/s);
  });

  test('on macOS it says what to install', async () => {
    const { barePath, setup } = project();
    const { exitCode, stderr } = await setup(barePath({ node, uname: 'echo Darwin' }));
    expect(exitCode).toBe(1);
    expect(stderr).toContain('brew install colima docker');
  });

  test.runIf(existsSync('/etc/debian_version'))(
    'without a terminal, sudo waits for BERTH_YES=1',
    async () => {
      const { barePath, setup } = project();
      const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
      const options = { ...barePath({ node, sudo: 'echo sudo was called >&2; exit 1' }), ...user };

      const refused = await setup(options);
      expect(refused.exitCode).toBe(1);
      expect(refused.stderr).toMatch(/- start the Docker engine.*BERTH_YES=1/s);
      expect(refused.stderr).not.toContain('sudo was called');

      const agreed = await setup({ ...options, env: { ...options.env, BERTH_YES: '1' } });
      expect(agreed.stderr).toContain('sudo was called');
    },
  );

  test('an unknown option prints the usage', async () => {
    const { exitCode, stderr } = await project().setup({}, ['--devel']);
    expect(exitCode).toBe(2);
    expect(stderr).toContain('Usage: scripts/setup [--dev]');
  });
});

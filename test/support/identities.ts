import { chmodSync, copyFileSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll } from 'vitest';
import { packagePath } from '../../src/core/package.ts';
import { Berth, CLI, type Launch } from './berth.ts';
import { asRoot, docker } from './docker.ts';
import { nodeLibraries } from './node-libraries.ts';

export const IDENTITIES = [
  { daemon: 'root', uid: 7420 },
  { daemon: 'an ordinary user', uid: process.getuid() || 1003 },
];

/** One daemon for a describe block, running as root or as an ordinary user. */
export function berthRunBy(daemon: string) {
  const launch: Launch = {};
  const berth = new Berth(launch);
  beforeAll(async () => {
    if (daemon === 'root') launch.program = asRoot([process.execPath, CLI]);
    else if (process.getuid() === 0) Object.assign(launch, await asUid1003(berth.scratch));
    await berth.start();
  });
  afterAll(() => berth.destroy());
  return berth;
}

/** From a copy of the package and of Node, since the originals may lie in root's home. */
async function asUid1003(scratch: string): Promise<Launch> {
  const copied = ['dist', 'runtime-image', 'agents', 'skills', 'package.json', ...dependencies()];
  await execa('cp', ['-r', '--parents', ...copied, scratch], { cwd: packagePath('') });
  await execa('cp', [process.execPath, scratch]);
  for (const { name, file } of await nodeLibraries()) copyFileSync(file, join(scratch, name));
  await execa('chown', ['-R', '1003:1003', scratch]);
  chmodSync(scratch, 0o755);
  const socket = await docker('context', 'inspect', '--format={{.Endpoints.docker.Host}}');
  const ids = ['--reuid=1003', '--regid=1003', `--groups=${statSync(socket.replace('unix://', '')).gid}`];
  return {
    program: ['setpriv', [...ids, join(scratch, 'node'), join(scratch, 'dist/cli/main.js')]],
    env: { HOME: scratch, LD_LIBRARY_PATH: scratch },
  };
}

/** Those that the daemon needs, which are a small part of node_modules. */
function dependencies(): string[] {
  const { packages } = JSON.parse(readFileSync(packagePath('package-lock.json'), 'utf8'));
  return Object.keys(packages).filter(
    (path) => path.lastIndexOf('node_modules/') === 0 && !packages[path].dev && existsSync(packagePath(path)),
  );
}

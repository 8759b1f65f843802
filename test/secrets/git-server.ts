import { hash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { docker } from '../support/docker.ts';

/** Git servers in a container, which listen only on the host's end of a bridge of their own. */
export class GitServer {
  readonly #name = `berth-test-git-${randomBytes(4).toString('hex')}`;
  address = '';
  /** `other` is a second web server, to which `/moved/…` redirects at once and `/later/…` after the login. */
  ports = { web: 0, other: 0, ssh: 0 };

  get origin(): string {
    return `http://${this.address}:${this.ports.web}`;
  }

  /** It gets only a hash, so that no command line holds the token. */
  async start(image: string, token: string): Promise<void> {
    await docker('network', 'create', this.#name);
    const subnet = await docker(
      'network',
      'inspect',
      '--format={{(index .IPAM.Config 0).Subnet}}',
      this.#name,
    );
    this.address = subnet.replace(/0\/\d+$/, '1');
    const script = readFileSync(new URL('git_server.py', import.meta.url), 'utf8');
    const command = ['python3', '-c', script, this.address, hash('sha256', token)];
    await docker('run', '--detach', '--name', this.#name, '--network=host', '--user=0', image, ...command);
    let ports = '';
    while (!ports) {
      await sleep(50);
      ports = await this.sh('true').then(() => docker('logs', this.#name));
    }
    const [web, other, ssh] = JSON.parse(ports);
    this.ports = { web, other, ssh };
  }

  sh(command: string): Promise<string> {
    return docker('exec', '--workdir=/srv', this.#name, 'bash', '-ec', command);
  }

  /** With one commit on `trunk`, and the tag v1. Gives its address. */
  async addRepository(name: string): Promise<string> {
    await this.sh(`git init -q --bare -b trunk ${name}.git`);
    await this.commit(name, 'first');
    await this.sh(`git -C ${name}.git tag v1`);
    return `${this.origin}/${name}.git`;
  }

  /** Adds a file of that name. */
  async commit(name: string, file: string): Promise<void> {
    await this.sh(
      `cd $(mktemp -d); git clone -q /srv/${name}.git .; echo ${file} > ${file}; git add .
       git -c user.name=t -c user.email=t@example.com commit -qm ${file}; git push -q origin HEAD:trunk`,
    );
  }

  async destroy(): Promise<void> {
    await docker('rm', '--force', this.#name).catch(() => {});
    await docker('network', 'rm', this.#name);
  }
}

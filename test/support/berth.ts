import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { execa, type Options, type ResultPromise } from 'execa';
import {
  type Client,
  createClient,
  type ToolInput,
  type ToolName,
  type ToolOutput,
} from '../../src/client/index.ts';
import { packagePath } from '../../src/core/package.ts';
import { BUILTIN_GROUPS, DEFAULT_GROUP } from '../../src/policy/group.ts';
import { asRoot, docker, labelled, nft } from './docker.ts';

export const CLI = packagePath('dist/cli/main.js');

type Variables = Record<string, string | undefined>;

export interface Launch {
  env?: Variables;
  /** What to run in place of `node dist/cli/main.js`, such as the same under another uid. */
  program?: [string, string[]];
  dataDir?: string;
  /**
   * The default group gets the network mode `none`. A bridge and its firewall cost more than the daemon's own start,
   * so this suits tests that have nothing to do with networks, packages or which tools are offered.
   */
  offline?: boolean;
}

/** A real daemon in a process of its own, on a scratch data folder and the real engine. */
export class Berth {
  readonly scratch = mkdtempSync(join(tmpdir(), 'berth-test-'));
  readonly key = `berth_${randomBytes(16).toString('hex')}`;
  readonly dataDir: string;
  readonly #launch: Launch;
  url = '';
  output = '';
  #process: ResultPromise | undefined;

  constructor(launch: Launch = {}) {
    this.#launch = launch;
    this.dataDir = launch.dataDir ?? join(this.scratch, 'data');
  }

  get pid(): number | undefined {
    return this.#process?.pid;
  }

  get admin(): Client {
    return createClient({ url: this.url, key: this.key });
  }

  as(user: string): Client {
    return createClient({ url: this.url, key: this.key, user });
  }

  /** Resolves at the line that a start ends with, or with `until: 'listening'` before any image is built. */
  async start(env: Variables = {}, until: 'listening' | 'Berth is ready' = 'Berth is ready'): Promise<this> {
    const [file, args] = this.#launch.program ?? [process.execPath, [CLI]];
    const child = execa(file, [...args, 'serve'], { ...this.#options(env), buffer: false, all: true });
    this.#process = child;
    this.output = '';
    child.all?.on('data', (data: Buffer) => {
      this.output += data;
    });
    while (!this.output.includes(until) || !this.output.includes('"listening"')) {
      if (await Promise.race([child, sleep(20)])) throw new Error(`The daemon exited:\n${this.output}`);
    }
    this.url = String(this.logged('listening')[0]?.url);
    if (this.#launch.offline) this.#takeNetworkAway();
    return this;
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | undefined> {
    if (this.pid && this.#process?.exitCode === null && !this.#process.signalCode)
      process.kill(this.pid, signal);
    return (await this.#process)?.exitCode;
  }

  /** Removes all that this daemon made, whatever state it is in. With `later`, its firewall table is only noted there. */
  async destroy(later?: string): Promise<void> {
    await this.stop('SIGKILL');
    const installation = this.installation();
    const containers = installation ? await labelled('container', installation) : [];
    if (containers.length > 0) await execa('docker', ['rm', '--force', ...containers], { reject: false });
    if (installation) await this.#removeStragglers(installation, later);
    await execa(...asRoot(['rm', '-rf', this.scratch]));
  }

  /** In bytes: what the daemon has in memory now, and the most that it has had. */
  memory(): { now: number; peak: number } {
    const status = readFileSync(`/proc/${this.pid}/status`, 'utf8');
    const read = (field: string): number =>
      1024 * Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]);
    return { now: read('VmRSS'), peak: read('VmHWM') };
  }

  installation(): string | undefined {
    return this.query<{ value: string }>("SELECT value FROM meta WHERE key = 'installation'")[0]?.value;
  }

  query<Row>(sql: string): Row[] {
    const file = join(this.dataDir, 'system.db');
    if (!existsSync(file)) return [];
    const db = new Sqlite(file);
    try {
      const statement = db.prepare<[], Row>(sql);
      if (statement.reader) return statement.all();
      statement.run();
      return [];
    } finally {
      db.close();
    }
  }

  nft(script: string): Promise<string> {
    const image = this.query<{ value: string }>("SELECT value FROM meta WHERE key = 'image'")[0]?.value ?? '';
    return nft(image, script);
  }

  logged(message: string): Record<string, unknown>[] {
    const lines = this.output.split('\n').filter((line) => line.startsWith('{') && line.endsWith('}'));
    return lines.map((line) => JSON.parse(line)).filter((entry) => entry.msg === message);
  }

  async addUser(username = `u${randomBytes(4).toString('hex')}`): Promise<Member> {
    const { id } = await this.admin.users.create({ username });
    return new Member(this, username, id);
  }

  /** Gives its path. */
  async addFolder(members: [Member, 'read' | 'write'][]): Promise<string> {
    const { name, path } = await this.admin.folders.create(`f${randomBytes(4).toString('hex')}`);
    for (const [member, access] of members) await this.admin.folders.setMember(name, member.name, access);
    return path;
  }

  cli(
    args: string[],
    options: Pick<Options, 'input' | 'encoding' | 'buffer'> & { env?: Variables } = {},
  ): ResultPromise {
    return execa(process.execPath, [CLI, ...args], { ...options, ...this.#options(options.env) } as Options);
  }

  /** A bare request, for what the typed client would not send. */
  fetch(
    method: string,
    path: string,
    init: { body?: RequestInit['body']; headers?: Record<string, string> } = {},
  ): Promise<Response> {
    const headers = { authorization: `Bearer ${this.key}`, ...init.headers };
    return fetch(this.url + path, { method, body: init.body, headers, duplex: 'half' });
  }

  #options(env: Variables = {}): {
    env: Variables;
    extendEnv: false;
    reject: false;
    stripFinalNewline: false;
  } {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('BERTH_'));
    return {
      env: {
        ...Object.fromEntries(inherited),
        // Every start would parse it and every build would index it, though no test calls a host that needs it.
        NODE_EXTRA_CA_CERTS: undefined,
        BERTH_DATA_DIR: this.dataDir,
        BERTH_PORT: '0',
        BERTH_IMAGE_VARIANT: 'base',
        BERTH_BOOTSTRAP_KEY: this.key,
        ...this.#launch.env,
        ...env,
      },
      extendEnv: false,
      reject: false,
      stripFinalNewline: false,
    };
  }

  /** Not through the API, which would leave an entry in the audit log. */
  #takeNetworkAway(): void {
    const group = JSON.stringify({ ...BUILTIN_GROUPS[DEFAULT_GROUP], network: 'none' }).replaceAll("'", "''");
    this.query(`INSERT OR IGNORE INTO security_groups VALUES ('${DEFAULT_GROUP}', '${group}')`);
  }

  /** A docker command that the daemon had under way outlives it, and may still make a container. */
  async #removeStragglers(installation: string, later?: string): Promise<void> {
    while (
      !(await execa('pgrep', ['-f', `^docker (run|network) .*${installation}`], { reject: false })).failed
    ) {
      await sleep(100);
    }
    for (const id of await labelled('container', installation)) await docker('rm', '--force', id);
    const networks = await labelled('network', installation);
    for (const id of networks) {
      // The engine can miscount a network's members, and then keeps it until its own restart.
      await docker('network', 'rm', id).catch((error: Error) => {
        if (!error.message.includes('active endpoints')) throw error;
      });
    }
    // A kill can come between the removal of the last network and that of the table.
    if (networks.length > 0 || this.output.includes('container created')) {
      const script = `table inet berth_${installation}; delete table inet berth_${installation};\n`;
      if (later) appendFileSync(later, script);
      else await this.nft(script).catch(() => '');
    }
  }
}

/** One user of a test's daemon. */
export class Member {
  readonly berth: Berth;
  readonly id: string;
  name: string;

  constructor(berth: Berth, name: string, id: string) {
    this.berth = berth;
    this.name = name;
    this.id = id;
  }

  get client(): Client {
    return this.berth.as(this.name);
  }

  /** On the host. */
  get home(): string {
    return join(this.berth.dataDir, 'users', this.id, 'home');
  }

  async run(
    command: string,
    more: Omit<ToolInput<'execute_cmd'>, 'command'> = {},
  ): Promise<ToolOutput<'execute_cmd'>['data']> {
    return (await this.client.tools.call('execute_cmd', { command, ...more })).data;
  }

  /** The trimmed output of a command that must succeed. */
  async sh(command: string): Promise<string> {
    const result = await this.run(command);
    if (result.exit_code !== 0) throw new Error(`${command} failed: ${JSON.stringify(result)}`);
    return result.stdout.trim();
  }

  async tool<Name extends ToolName>(name: Name, input: ToolInput<Name>): Promise<ToolOutput<Name>['data']> {
    return (await this.client.tools.call(name, input)).data;
  }

  async put(path: string, content: RequestInit['body']): Promise<void> {
    await this.client.files.upload(path, content);
  }

  async get(path: string): Promise<string> {
    return (await this.client.files.download(path)).text();
  }

  async list(path: string, more: ToolInput<'list_files'> = {}): Promise<string[]> {
    return (await this.tool('list_files', { path, ...more })).entries.map((entry) => entry.path);
  }

  /** Starts a job that lives as long as its container does. */
  async startJob(): Promise<{ isRunning(): Promise<boolean> }> {
    // Until the fork has become `sleep`, nothing could find it by that name.
    await this.sh('sleep 3600 >/dev/null 2>&1 & until grep -qa ^sleep /proc/$!/cmdline; do :; done');
    return { isRunning: async () => (await this.run("pgrep -fx 'sleep 3600'")).exit_code === 0 };
  }

  /** This is a login, after whose reply Berth runs a short command of its own. */
  async containerId(): Promise<string> {
    return (await this.client.runtime.ensure()).container_id;
  }

  /** For a test that needs the computer idle: it is running, and no login's command is under way. */
  async idleContainerId(): Promise<string> {
    await this.sh('true');
    return String((await this.client.runtime.status()).container_id);
  }
}

import {
  chmod,
  lstat,
  mkdir,
  open,
  readdir,
  readlink,
  rename,
  rm,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { join } from 'node:path';
import { BerthError, systemCode } from '../../core/errors.ts';
import { newId } from '../../core/ids.ts';
import { readRecords, type Tool } from './records.ts';

const RECORDS = 'installed.json';

/**
 * The mounted folder:
 *
 *     bin/<command>        → ../github/<owner>+<repo>/bin/<command>
 *     github/<owner>+<repo> → <id>, so that one rename swaps all of a tool's commands
 *     github/<id>/          one version, complete before it arrives and never changed
 *     github/installed.json
 *
 * Replacing the records is the commit. The rest follows from them, which is all that recovery needs.
 * Callers make one change at a time.
 */
export class Shelf {
  readonly #root: string;
  readonly #bin: string;
  readonly #store: string;
  readonly #staging: string;

  constructor(folder: string, staging: string) {
    this.#root = folder;
    this.#bin = join(folder, 'bin');
    this.#store = join(folder, 'github');
    this.#staging = join(staging, 'github');
  }

  tools(): Promise<Tool[]> {
    return readRecords(join(this.#store, RECORDS));
  }

  /** Where a version is put together. */
  staged(id: string): string {
    return join(this.#staging, id);
  }

  /** Makes the folder agree with the records, and clears away all that is unfinished. */
  async converge(): Promise<void> {
    const tools = await this.tools();
    await rm(this.#staging, { recursive: true, force: true });
    await mkdir(this.#staging, { recursive: true });
    for (const folder of [this.#root, this.#bin, this.#store]) {
      await mkdir(folder, { recursive: true });
      await chmod(folder, 0o755);
    }
    await this.#link(tools);
    const kept = tools.flatMap((tool) => [linkName(tool), tool.current.id, tool.previous?.id]);
    for (const name of await readdir(this.#store)) {
      if (name !== RECORDS && !kept.includes(name)) await rm(join(this.#store, name), { recursive: true });
    }
  }

  /** Changes to these records, or else back to the present ones. `added` are the ids of staged versions. */
  async commit(tools: Tool[], added: string[]): Promise<void> {
    const before = await this.tools();
    await this.#refuseClashes(tools, before);
    for (const id of added) {
      await seal(this.staged(id));
      await rename(this.staged(id), join(this.#store, id));
    }
    await flush(this.#store);
    try {
      await this.#record(tools);
      await this.#link(tools);
    } catch (error) {
      await this.#record(before);
      await this.#link(before);
      throw error;
    }
  }

  async #refuseClashes(tools: Tool[], before: Tool[]): Promise<void> {
    const claims = (some: Tool[]) =>
      some.flatMap(({ name, current }) => current.commands.map((command) => ({ name, command })));
    const wanted = claims(tools);
    const held = new Set(claims(before).map(({ command }) => command));
    for (const { name, command } of wanted) {
      const rival = wanted.find((other) => other.command === command && other.name !== name);
      if (rival) {
        const message = `${name} and ${rival.name} both bring the command ${command}. Keep only one of them.`;
        throw new BerthError('conflict', message);
      }
      if (!held.has(command) && (await lstat(join(this.#bin, command)).catch(() => undefined))) {
        const message = `${name} brings ${command}, which is already in the tools folder's bin. Remove that first.`;
        throw new BerthError('conflict', message);
      }
    }
  }

  async #record(tools: Tool[]): Promise<void> {
    const file = this.staged(newId());
    await writeFile(file, `${JSON.stringify(tools, null, 2)}\n`);
    await flush(file);
    await rename(file, join(this.#store, RECORDS));
    await flush(this.#store);
  }

  async #link(tools: Tool[]): Promise<void> {
    for (const tool of tools) {
      await this.#point(join(this.#store, linkName(tool)), tool.current.id);
      for (const command of tool.current.commands) {
        await this.#point(join(this.#bin, command), `../github/${linkName(tool)}/bin/${command}`);
      }
    }
    const commands = tools.flatMap(({ current }) => current.commands);
    for (const name of await readdir(this.#bin)) {
      const path = join(this.#bin, name);
      if (!commands.includes(name) && (await targetOf(path))?.startsWith('../github/')) await rm(path);
    }
  }

  async #point(link: string, target: string): Promise<void> {
    if ((await targetOf(link)) === target) return;
    const fresh = this.staged(newId());
    await symlink(target, fresh);
    await rename(fresh, link);
  }
}

function linkName({ name }: Tool): string {
  return name.replace('/', '+');
}

function targetOf(link: string): Promise<string | undefined> {
  return readlink(link).catch((error: unknown) => {
    if (['ENOENT', 'EINVAL'].includes(systemCode(error) ?? '')) return undefined;
    throw error;
  });
}

/** Opens a tree to every container's user whatever the umask, and puts it on the disk before a record names it. */
async function seal(root: string): Promise<void> {
  const paths: string[] = [];
  async function share(path: string): Promise<void> {
    const stats = await lstat(path);
    if (stats.isSymbolicLink()) return;
    if (stats.isDirectory()) for (const name of await readdir(path)) await share(join(path, name));
    await chmod(path, stats.mode & 0o100 ? 0o755 : 0o644);
    paths.push(path);
  }
  await share(root);
  // Only now, since each flush that follows a change of mode would wait for the disk's journal.
  for (const path of paths) await flush(path);
}

async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

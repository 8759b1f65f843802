import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { Header, type HeaderData } from 'tar';
import { ZipFile } from 'yazl';
import { type GithubOptions, GithubTools } from '../../src/packages/github/tools.ts';
import { parseSpec } from '../../src/packages/spec.ts';
import { scratchFolder } from '../support/fixtures.ts';
import { GithubServer, type Publication } from './github-server.ts';

export const specs = (...names: string[]) => names.map((name) => parseSpec(`github:${name}`));

/** An installer with folders and a stand-in of its own. */
export async function installer(more: Partial<GithubOptions> = {}) {
  const github = await new GithubServer().start();
  const root = scratchFolder();
  const [folder, staging] = [join(root, 'tools'), join(root, 'staging')];
  const lines: string[] = [];
  const log = { warn: () => {} };
  const restart = () =>
    new GithubTools({ folder, staging, architecture: 'amd64', log, ...more, apiUrl: github.url });
  return {
    github,
    root,
    folder,
    lines,
    restart,
    tools: restart(),
    operation: { signal: new AbortController().signal, progress: (line: string) => lines.push(line) },
    /** Publishes one bare program, which is marked with its tag. */
    release(name: string, tag: string, options?: Publication) {
      return github.publish(name, tag, { [`${name.split('/')[1]}-linux-amd64`]: elf(tag) }, options);
    },
    /** The mark of the program that each command leads to. */
    commands() {
      const bin = join(folder, 'bin');
      const names = readdirSync(bin).filter((name) => existsSync(join(bin, name)));
      return Object.fromEntries(
        names.map((name) => [name, readFileSync(join(bin, name)).toString('utf8', 256)]),
      );
    },
    /** How many entries `bin`, `github` and the staging folder have. */
    entries: () =>
      [join(folder, 'bin'), join(folder, 'github'), join(staging, 'github')].map(
        (path) => readdirSync(path).length,
      ),
  };
}

/** The headers of a program, followed by a mark. */
export function elf(mark = '', { machine = 62, bits = 2, type = 2, abi = 0, loader = '' } = {}) {
  const bytes = Buffer.alloc(256);
  bytes.write('\x7fELF');
  bytes.set([bits, 1, 1, abi], 4);
  bytes.writeUInt16LE(type, 16);
  bytes.writeUInt16LE(machine, 18);
  bytes.writeUInt32LE(64, 32);
  bytes.writeUInt16LE(1, 56);
  bytes.writeUInt32LE(loader ? 3 : 1, 64);
  bytes.writeUInt32LE(120, 72);
  bytes.write(loader, 120);
  return Buffer.concat([bytes, Buffer.from(mark)]);
}

export type Entries = Record<string, Buffer | string | (HeaderData & { content?: Buffer })>;

export function tar(entries: Entries) {
  const blocks = Object.entries(entries).flatMap(([path, entry]) => {
    const isFile = typeof entry === 'string' || Buffer.isBuffer(entry);
    const { content = Buffer.alloc(0), ...data } = isFile ? { content: Buffer.from(entry) } : entry;
    const header = Buffer.alloc(512);
    new Header({ path, type: 'File', mode: 0o644, size: content.length, ...data }).encode(header);
    return [header, content, Buffer.alloc(-content.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export const tarGz = (entries: Entries) => gzipSync(tar(entries));

export function zip(files: Record<string, Buffer>, links: Record<string, string> = {}) {
  const archive = new ZipFile();
  for (const [path, content] of Object.entries(files)) archive.addBuffer(content, path);
  for (const [path, to] of Object.entries(links))
    archive.addBuffer(Buffer.from(to), path, { mode: 0o120777 });
  archive.end();
  return buffer(archive.outputStream);
}

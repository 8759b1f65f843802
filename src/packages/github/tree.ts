import { closeSync, mkdirSync, openSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { BerthError } from '../../core/errors.ts';
import { LIMITS, MIB } from '../../core/limits.ts';

/**
 * Writes an archive's entries below an empty folder. Links are made last, when every folder exists, so nothing
 * is ever written through one. Owners and special mode bits are not kept.
 */
export class TreeWriter {
  readonly #root: string;
  readonly #links = new Map<string, string>();
  readonly #folders = new Set<string>();
  #descriptor: number | undefined;
  #entries = 0;
  #bytes = 0;

  constructor(root: string) {
    this.#root = root;
    mkdirSync(root);
  }

  folder(name: string): void {
    this.#count();
    this.#makeFolder(inside(name));
  }

  /** Begins the file that `write` adds to. */
  file(name: string, mode: number): void {
    this.close();
    this.#descriptor = openSync(join(this.#root, this.#place(name)), 'w', mode & 0o111 ? 0o700 : 0o600);
  }

  write(chunk: Uint8Array): void {
    this.#bytes += chunk.length;
    checkUnpackedSize(this.#bytes);
    if (this.#descriptor !== undefined) writeFileSync(this.#descriptor, chunk);
  }

  /** A symbolic link's target counts from its own folder, and a hard link's from the root. */
  link(name: string, target: string, kind: 'symbolic' | 'hard'): void {
    const path = this.#place(name);
    const from = posix.dirname(path);
    const to = inside(kind === 'hard' || target.startsWith('/') ? target : posix.join(from, target));
    // Written anew, so that `..` comes only at the start, where it climbs real folders.
    this.#links.set(path, posix.relative(`/${from}`, `/${to}`) || '.');
  }

  finish(): void {
    for (const [path, target] of this.#links) symlinkSync(target, join(this.#root, path));
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #place(name: string): string {
    const path = inside(name);
    this.#count();
    this.#makeFolder(dirname(path));
    return path;
  }

  #makeFolder(path: string): void {
    if (path === '.' || this.#folders.has(path)) return;
    this.#makeFolder(dirname(path));
    this.#folders.add(path);
    this.#count(0);
    mkdirSync(join(this.#root, path), { recursive: true });
  }

  #count(entries = 1): void {
    this.#entries += entries;
    if (Math.max(this.#entries, this.#folders.size) <= LIMITS.githubEntries) return;
    throw tooLarge(`has more than ${LIMITS.githubEntries} entries`);
  }
}

export function checkUnpackedSize(bytes: number): void {
  if (bytes > LIMITS.githubUnpackedBytes)
    throw tooLarge(`unpacks to over ${LIMITS.githubUnpackedBytes / MIB} MiB`);
}

function tooLarge(what: string): BerthError {
  return new BerthError('too_large', `The archive ${what}. Install it in a container.`);
}

function inside(name: string): string {
  const path = posix.normalize(name);
  if (!/^(?:\/|\.\.(?:\/|$))/.test(path)) return path.replace(/\/$/, '');
  throw new BerthError(
    'verification_failed',
    `The archive reaches outside its folder, to ${JSON.stringify(name.slice(0, 200))}. Try another tag.`,
  );
}

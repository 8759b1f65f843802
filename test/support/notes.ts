import type { Backend } from '../../src/files/backend.ts';
import { Fault } from '../../src/files/faults.ts';
import { Files } from '../../src/files/files.ts';
import { FOLDER_STAT } from '../../src/files/index-backend.ts';
import { Locks } from '../../src/files/locks.ts';
import type { View } from '../../src/namespace/view.ts';

const VIEW: View = [
  { kind: 'container', id: 'disk', at: '/', writable: true },
  { kind: 'mount', id: 'home', at: '/root', source: '', writable: true },
  { kind: 'memory', id: 'memory', at: '/root/user-memory', scope: 'user', writable: true },
];

/** A home and a memory that are plain objects, by path. `onOpen` runs just after a file's content is taken. */
export function filesOver(
  areas: Record<string, Record<string, string>>,
  onOpen = (): void => undefined,
): Files {
  return new Files({
    view: () => VIEW,
    backendFor: (area) => backendOver(areas[area.id] ?? {}, onOpen) as Backend,
    locks: new Locks(),
  });
}

function backendOver(texts: Record<string, string>, onOpen: () => void): Partial<Backend> {
  const statOf = (text: string) => ({
    ...FOLDER_STAT,
    type: 'file' as const,
    size: Buffer.byteLength(text),
    version: text,
  });
  const below = (path: string[]): string[][] =>
    Object.keys(texts)
      .map((key) => key.split('/'))
      .filter((names) => path.every((name, index) => names[index] === name))
      .map((names) => names.slice(path.length));
  return {
    async probe(path) {
      const text = texts[path.join('/')];
      if (text !== undefined) return { depth: path.length, stat: statOf(text) };
      return path.length === 0 || below(path).length > 0
        ? { depth: path.length, stat: FOLDER_STAT }
        : undefined;
    },
    async list(path) {
      const entries = new Map(below(path).map(([name = '', ...rest]) => [name, rest.length > 0]));
      return [...entries].map(([name, isFolder]) => ({ name, type: isFolder ? 'directory' : 'file' }));
    },
    async open(path) {
      const text = texts[path.join('/')] ?? '';
      onOpen();
      return {
        stat: statOf(text),
        async *read(start, end) {
          yield Buffer.from(text).subarray(start, end);
        },
        close: async () => undefined,
      };
    },
    async write(path, bytes, { expect } = {}) {
      if (expect !== undefined && expect !== texts[path.join('/')]) throw new Fault('stale');
      const pieces = [];
      for await (const piece of bytes) pieces.push(piece);
      const text = Buffer.concat(pieces).toString();
      texts[path.join('/')] = text;
      return statOf(text);
    },
  };
}

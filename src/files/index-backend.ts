import { childOf } from '../namespace/paths.ts';
import { childrenIn, README } from '../namespace/router.ts';
import type { IndexArea, View } from '../namespace/view.ts';
import type { Backend, Stat } from './backend.ts';
import { Fault } from './faults.ts';

export const FOLDER_STAT: Stat = { type: 'directory', size: 0, modifiedMs: 0, mode: 0o755, version: '0' };

/** A closed level, answered from the view: the host's copy of it lags while a change is pending. */
export function indexBackend(area: IndexArea, view: View): Backend {
  const readme = Buffer.from(area.readme);
  const readmeStat: Stat = { ...FOLDER_STAT, type: 'file', size: readme.length, mode: 0o644 };
  const statOf = (path: string[]): Stat => {
    if (path[0] !== README) return FOLDER_STAT;
    if (path.length > 1) throw new Fault('ENOTDIR');
    return readmeStat;
  };
  const refuse = (): Promise<never> => Promise.reject(new Fault('EROFS'));

  return {
    probe: async (path) => ({ depth: path.length, stat: statOf(path) }),
    stat: async (folder, names) => names.map((name) => statOf([...folder, name])),
    async list(path) {
      const names = [...(path.length === 0 ? [README] : []), ...childrenIn(view, childOf(area.at, ...path))];
      return names.map((name) => ({ name, type: statOf([...path, name]).type }));
    },
    async open(path) {
      if (statOf(path).type !== 'file') throw new Fault('EISDIR');
      return {
        stat: readmeStat,
        async *read(start, end) {
          yield readme.subarray(start, end);
        },
        close: async () => undefined,
      };
    },
    write: refuse,
    append: refuse,
    makeFolder: refuse,
    makeLink: refuse,
    rename: refuse,
    erase: refuse,
  };
}

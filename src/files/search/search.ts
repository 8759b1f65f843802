import { BerthError, hasCode } from '../../core/errors.ts';
import { isWithin, quoted, segmentsOf } from '../../namespace/paths.ts';
import { MEMORY_ROOTS } from '../../namespace/router.ts';
import type { Area } from '../../namespace/view.ts';
import type { Computer } from '../../runtime/computer.ts';
import type { Backend } from '../backend.ts';
import { ContainerBackend } from '../container-backend.ts';
import { isFault } from '../faults.ts';
import type { Existing, Files } from '../files.ts';
import { HEAD_BYTES } from '../text/format.ts';
import { kindOf } from '../text/kinds.ts';
import { readerOf } from '../text/reader.ts';
import type { Query } from './query.ts';
import { type Found, Results } from './results.ts';
import { ripgrep } from './ripgrep.ts';
import { Scanner } from './scanner.ts';

/** The shell finds only signposts or the kernel's own files there. */
const NOT_FOR_RIPGREP = [...Object.values(MEMORY_ROOTS), '/proc', '/sys', '/dev'];

/** ripgrep searches what the container can see, and the daemon searches the rest. */
export async function search(files: Files, computer: Computer, path: string, query: Query): Promise<Found> {
  const results = new Results(query, (found) => files.mayRead(found));
  const scanner = new Scanner(files, query, results);
  const start = await files.find(path);
  if (start.stat.type !== 'directory') await requireText(files, start);

  const unmounted = start.area.kind === 'memory' ? [] : await unmountedIn(computer, files, start);
  const unseen = ({ kind, at }: Area): boolean => kind === 'memory' || !unmounted || unmounted.includes(at);
  if (unseen(start.area)) {
    if (!unmounted) results.note('The container is not available, so .gitignore files were not applied.');
    await scanner.scan(start, start.stat.type, start.path);
    return results.finish();
  }

  const below = (place: string): boolean => place !== start.path && isWithin(place, start.path);
  const hidden = files.view().filter((area) => below(area.at) && unseen(area));
  // A scan crosses into the areas below its own.
  const areas = hidden.filter(
    (area) => !hidden.some((outer) => outer !== area && isWithin(area.at, outer.at)),
  );
  for (const area of areas) {
    const place = { area, segments: [], path: area.at, backend: files.reach(area) };
    await scanner.scan(place, 'directory', start.path).catch((error: unknown) => {
      if (!hasCode(error, 'not_found')) throw error;
      results.missed(area.at, 'unplugged');
    });
  }
  const skip = [...NOT_FOR_RIPGREP.filter(below), ...areas.map(({ at }) => at)];
  if (!results.stopped) await ripgrep(computer, { root: start.path, skip, query }, results, files.signal);
  return results.finish();
}

/** For a file that was asked for by name, "nothing matches" would mislead. */
async function requireText(files: Files, file: Existing): Promise<void> {
  const head = await files.read(file, (opened) => readerOf(opened, files.signal).peek(HEAD_BYTES));
  const kind = kindOf(file.path, head, head.length < HEAD_BYTES);
  if (kind.is === 'text') return;
  const advice = kind.is === 'binary' ? (kind.advice ?? 'Use rg --text in the shell.') : 'Use read_file.';
  throw new BerthError(
    'invalid_input',
    `${quoted(file.path)} is ${kind.name}, which cannot be searched. ${advice}`,
  );
}

/** Wakes the container, since only then is it known what it lacks. Undefined if it cannot be had. */
async function unmountedIn(computer: Computer, files: Files, start: Existing): Promise<string[] | undefined> {
  try {
    await computer.call({ op: 'ping' }, { signal: files.signal });
    const unmounted = [...(computer.upkeep.waiting?.unmounted ?? [])];
    for (const area of files.view()) {
      const searched = area.id === start.area.id || isWithin(area.at, start.path);
      if (searched && area.kind === 'mount' && area.linked && !(await hasDisk(computer, files, area)))
        unmounted.push(area.at);
    }
    return unmounted;
  } catch (error) {
    if (start.area.kind !== 'container' && hasCode(error, 'engine_unavailable', 'image_unavailable'))
      return undefined;
    throw error;
  }
}

/** After a disk has been away, a container has nothing in its place, or still the directory that it had before. */
async function hasDisk(computer: Computer, files: Files, area: Area): Promise<boolean> {
  const inodeAt = async (backend: Backend, path: string[]): Promise<string | undefined> => {
    const found = await backend.probe(path).catch((error: unknown) => {
      if (!isFault(error, 'unplugged', 'EIO', 'EINVAL')) throw error;
    });
    return found?.stat.version.split('-')[0];
  };
  const onHost = await inodeAt(files.reach(area), []);
  const container = new ContainerBackend(computer, '/', files.signal);
  return onHost !== undefined && onHost === (await inodeAt(container, segmentsOf(area.at)));
}

import { posix } from 'node:path';
import { BerthError } from '../core/errors.ts';
import { childOf, isWithin, quoted } from '../namespace/paths.ts';
import { faultAt, isFault } from './faults.ts';
import { existing, type Files, type Located } from './files.ts';
import { transfer } from './transfer.ts';

/**
 * Moves a file, a link or a folder anywhere in the namespace. It never replaces anything.
 * With `exactly`, a folder at `to` is in the way, and not a place to move into.
 */
export async function move(
  files: Files,
  from: string,
  to: string,
  { exactly = false } = {},
): Promise<{ from: string; to: string }> {
  const source = existing(await files.locate(from, { follow: false }));
  const destination = await (exactly
    ? files.locate(to, { follow: false })
    : destinationFor(files, source, to));
  const work = async (): Promise<void> => {
    existing(source);
    refuseRoot(source, 'moved');
    if (destination.stat) throw faultAt(destination.path, 'EEXIST');
    if (isWithin(destination.path, source.path)) {
      throw new BerthError('invalid_input', `${quoted(source.path)} cannot be moved into itself.`);
    }
    // Between areas always by copying: after a rename, another member's open handle would follow the files.
    if (source.area.id !== destination.area.id) return transfer(source, destination);
    return source.backend.rename(source.segments, destination.segments).catch((error: unknown) => {
      if (!isFault(error, 'EXDEV')) throw error;
      return transfer(source, destination);
    });
  };
  // To the others in a share, a folder that is moved out of it is deleted, and not even into the trash.
  const access =
    source.stat.type === 'directory' && source.area.id !== destination.area.id ? 'delete_tree' : 'write';
  await files.change([source, destination], work, { seeThrough: true, withContent: true, access });
  return { from: source.path, to: destination.path };
}

export function refuseRoot({ segments, path }: Located, verb: string): void {
  if (segments.length > 0) return;
  throw new BerthError('invalid_input', `${quoted(path)} itself cannot be ${verb}, only what is in it.`);
}

/** As with `mv`, a folder or a trailing slash means "into". */
async function destinationFor(files: Files, source: Located, to: string): Promise<Located> {
  const named = await files.locate(to, { follow: to.endsWith('/') });
  if (named.stat?.type !== 'directory' && !to.endsWith('/')) return named;
  return files.locate(childOf(named.path, posix.basename(source.path)), { follow: false });
}

import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { newId } from '../../core/ids.ts';
import type { Operation } from '../source.ts';
import type { GithubApi } from './api.ts';
import type { Build, Target } from './choose.ts';
import { download } from './download.ts';
import { linkPrograms } from './programs.ts';
import type { Version } from './records.ts';
import type { Shelf } from './shelf.ts';

/** Downloads, verifies and unpacks a build, out of every container's sight. */
export async function stage(
  { api, shelf }: { api: GithubApi; shelf: Shelf },
  target: Target,
  build: Build,
  operation: Operation,
): Promise<Omit<Version, 'pinned'>> {
  const { signal } = operation;
  const { tag, date, prerelease, asset } = build;
  const id = newId();
  const folder = shelf.staged(id);
  const file = `${folder}.download`;

  operation.progress?.(
    `Downloading ${asset.name} from ${target.name} ${tag}${prerelease ? ', a pre-release' : ''}`,
  );
  const { sha256, verifiedBy } = await download({ api, name: target.name, build, signal }, file);
  operation.progress?.(
    verifiedBy
      ? `Its SHA-256 matches ${verifiedBy}`
      : `It is unverified, since the release publishes no SHA-256 for it. Recorded ${sha256}`,
  );

  await mkdir(folder);
  const { unpack } = await import('./unpack.ts');
  await unpack(file, asset.name, join(folder, 'files'), signal);
  const commands = await linkPrograms(folder, target, asset.name);
  operation.progress?.(`It brings ${commands.join(', ')}`);
  return {
    id,
    tag,
    date,
    prerelease,
    asset: asset.name,
    asset_id: asset.id,
    sha256,
    verified_by: verifiedBy,
    commands,
  };
}

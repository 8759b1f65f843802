import { BerthError } from '../../core/errors.ts';
import type { Asset, Release } from './api.ts';
import { pickAsset, stemOf } from './assets.ts';
import { type Architecture, commandName } from './platform.ts';
import type { Version } from './records.ts';
import { isNewer, newest, seriesOf } from './versions.ts';

/** A release that has a build for this box. */
export interface Build extends Release {
  asset: Asset;
}

export interface Target {
  /** `owner/repo`, in lower case. */
  name: string;
  architecture: Architecture;
}

/** The newest stable build, or a pre-release if the project has made nothing else. */
export function firstBuild(releases: Release[], target: Target): Build {
  const stable = releases.filter(({ prerelease }) => !prerelease);
  const allowed = stable.length > 0 ? stable : releases;
  const release = newest(buildsAmong(allowed, target)) ?? newest(allowed);
  if (release) return buildOf(release, target);
  throw new BerthError('not_found', `${target.name} has no releases. Look for it as system:, pip: or npm:.`);
}

/** What an installed version may be updated to. */
export function nextBuild(releases: Release[], target: Target, current: Version): Build | undefined {
  const program = (asset: string): string => commandName(stemOf(asset), repositoryOf(target.name));
  const candidates = buildsAmong(releases, target).filter(
    (build) =>
      (current.prerelease || !build.prerelease) &&
      // One repository may release several products, each under tags of its own.
      (seriesOf(build.tag) === seriesOf(current.tag) || program(build.asset.name) === program(current.asset)),
  );
  return newest(candidates.filter((build) => isNewer(build, current)));
}

export function buildOf(release: Release, target: Target): Build {
  const asset = assetOf(release, target);
  if (asset) return { ...release, asset };
  const names = release.assets.map(({ name }) => name);
  const shown = [...new Set([...names.filter((name) => /linux/i.test(name)), ...names])].slice(0, 8);
  throw new BerthError(
    'not_found',
    `${target.name} ${release.tag} has no Linux ${target.architecture} build that is a plain program, .gz, .xz, ` +
      `.zip, .tar.gz or .tar.xz. Its files include: ${shown.join(', ') || 'none'}. Try another tag, or system:.`,
  );
}

export function assetOf(release: Release, { name, architecture }: Target): Asset | undefined {
  return pickAsset(release.assets, repositoryOf(name), architecture);
}

export function repositoryOf(name: string): string {
  return name.slice(name.indexOf('/') + 1);
}

function buildsAmong(releases: Release[], target: Target): Build[] {
  return releases.flatMap((release) => {
    const asset = assetOf(release, target);
    return asset ? [{ ...release, asset }] : [];
  });
}

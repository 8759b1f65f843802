import { type Architecture, commandName, readName } from './platform.ts';

/** Best first: an archive may hold files that the program needs, and gzip unpacks fastest. */
const ENDINGS = ['.tar.gz', '.tgz', '.tar.xz', '.txz', '.zip', '.tar', '.gz', '.xz', ''];

/** The release's Linux build for an architecture. The order of the assets plays no part. */
export function pickAsset<Asset extends { name: string }>(
  assets: Asset[],
  repository: string,
  architecture: Architecture,
): Asset | undefined {
  const ranked = assets.flatMap((asset) => {
    const rank = rankOf(asset.name, repository, architecture);
    return rank
      ? [{ asset, key: `${rank.map((n) => String(n).padStart(3, '0')).join()} ${asset.name}` }]
      : [];
  });
  return ranked.sort((a, b) => (a.key < b.key ? -1 : 1))[0]?.asset;
}

/** An asset's name without the ending of its archive or compression. */
export function stemOf(name: string): string {
  return name.slice(0, name.length - endingOf(name).length);
}

function endingOf(name: string): string {
  return ENDINGS.find((ending) => name.toLowerCase().endsWith(ending)) ?? '';
}

/** Lower is better, and undefined is unusable. */
function rankOf(name: string, repository: string, architecture: Architecture): number[] | undefined {
  const stem = stemOf(name).toLowerCase();
  // The project's own name says nothing of the platform, even if it is `android-tools`.
  const isOwn = stem.startsWith(repository) && !/[a-z0-9]/.test(stem.charAt(repository.length));
  const rest = isOwn ? stem.slice(repository.length) : stem;
  const { traits, words } = readName(rest);

  const other = architecture === 'amd64' ? 'arm64' : 'amd64';
  const unusable = [other, 'otherCpu', 'otherSystem', 'notProgram'] as const;
  if (unusable.some((trait) => traits.has(trait)) || hasFileType(rest)) return undefined;

  const namesCpu = traits.has(architecture);
  // A build that names no processor is for amd64 by custom, and the ELF header settles it.
  const implied = architecture === 'amd64' && (traits.has('linux') || name.toLowerCase() === repository);
  if (!namesCpu && !implied) return undefined;

  return [
    Number(commandName(stem, repository) !== repository),
    Number(!namesCpu),
    Number(!traits.has('linux')),
    words.length,
    // Debian has glibc, and not every musl build is static.
    Number(traits.has('musl')),
    ENDINGS.indexOf(endingOf(name)),
  ];
}

/** `.deb`, `.sig` and `.7z` are file types, where `.amd64` and the `.3` of a version are not. */
function hasFileType(stem: string): boolean {
  const [, last] = /\.([a-z][a-z0-9]*|7z)$/.exec(stem) ?? [];
  return last !== undefined && readName(last).words.length > 0;
}

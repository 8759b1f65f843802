import semver from 'semver';

/** What decides the order of releases. */
export interface Dated {
  tag: string;
  /** ISO 8601, in UTC. */
  date: string;
}

const EARLY =
  /(?<![a-z])(?:alpha|beta|rc|pre|preview|prerelease|dev|nightly|canary|snapshot|unstable|next|edge|tip)(?![a-z])|\d[ab]\d+$/i;

/** Projects often forget GitHub's flag, so the tag counts too. */
export function looksPrerelease(tag: string): boolean {
  // Only from the version on: `pre-commit-1.0` is stable.
  return (
    EARLY.test(tag.slice(parseTag(tag)?.series.length ?? 0)) || /^(?:nightly|canary|snapshot)\b/i.test(tag)
  );
}

/** By version within a series, so that a late fix to an old branch is not newer; otherwise by date. */
export function isNewer(release: Dated, than: Dated): boolean {
  if (release.tag === than.tag) return false;
  const [a, b] = [parseTag(release.tag), parseTag(than.tag)];
  const order = a && b && a.series === b.series ? semver.compare(a.version, b.version) : 0;
  return order === 0 ? release.date > than.date : order > 0;
}

/** The highest version in the series that was last released. */
export function newest<Release extends Dated>(releases: Release[]): Release | undefined {
  const [first, ...rest] = releases.toSorted((a, b) => b.date.localeCompare(a.date));
  return first && rest.reduce((best, release) => (isNewer(release, best) ? release : best), first);
}

/** What comes before the version: `jq-` in `jq-1.7`, and nothing in `v1.7`. */
export function seriesOf(tag: string): string | undefined {
  return parseTag(tag)?.series;
}

function parseTag(tag: string): { series: string; version: string } | undefined {
  const [, series, numbers, suffix = ''] = /^(.*?)v?(?<!\d)(\d+(?:\.\d+){1,2})(.*)$/i.exec(tag) ?? [];
  if (series === undefined || numbers === undefined) return undefined;
  const [major, minor, patch = 0] = numbers.split('.').map(Number);
  // Split, since semver would put `rc10` before `rc9`.
  const parts = EARLY.test(`0${suffix}`) ? (suffix.replace(/\+.*/, '').match(/[a-z]+|\d+/gi) ?? []) : [];
  const early = parts.map((part) => part.toLowerCase().replace(/^0+(?=\d)/, '')).join('.');
  const version = semver.valid(`${major}.${minor}.${patch}${early && `-${early}`}`);
  return version ? { series, version } : undefined;
}

import { stemOf } from './assets.ts';

const SIDECAR = /^\.(?:sha256(?:sums?)?|checksums?)(?:\.txt)?$/i;
const LIST =
  /(?:^|[-_.])(?:checksums?|sha256(?:sums?)?|shasums(?:256)?)(?:[-_][\w.-]*\d|[-_][\w-]+)?(?:\.txt|\.sum)?$/i;
const SHA256 = /^[0-9a-f]{64}$/i;

/** The files of a release that may hold an asset's SHA-256, its own first. */
export function checksumFiles<Asset extends { name: string }>(assets: Asset[], name: string): Asset[] {
  const others = assets.filter((asset) => asset.name !== name);
  const isSidecar = (file: string): boolean => others.some((asset) => isSidecarOf(file, asset.name));
  const lists = others.filter((file) => LIST.test(file.name) && !isSidecar(file.name));
  // Some projects have a list for each platform.
  const forLinux = (file: Asset): number => Number(/linux/i.test(file.name));
  return [
    ...new Set([
      ...others.filter((file) => isSidecarOf(file.name, name) || isSidecarOf(file.name, stemOf(name))),
      ...lists.sort((a, b) => forLinux(b) - forLinux(a)),
    ]),
  ];
}

/**
 * The hashes that a checksum file gives for an asset, in the GNU or BSD form or alone.
 * There can be several, since some lists have a column for each algorithm.
 */
export function hashesFor(name: string, file: { name: string; text: string }): string[] {
  const lines = file.text.split(/[\r\n]+/).map((line) => line.split(/[\s*()=:]+/).filter(Boolean));
  const hashesIn = (some: string[][]): string[] =>
    some.flatMap((words) => words.filter((word) => SHA256.test(word)).map((word) => word.toLowerCase()));

  const named = hashesIn(lines.filter((words) => words.some((word) => word.split(/[/\\]/).at(-1) === name)));
  if (named.length > 0) return named;
  if (isSidecarOf(file.name, name)) return hashesIn(lines);
  return isSidecarOf(file.name, stemOf(name)) ? hashesIn(lines.filter((words) => words.length === 1)) : [];
}

function isSidecarOf(file: string, name: string): boolean {
  return file.startsWith(name) && SIDECAR.test(file.slice(name.length));
}

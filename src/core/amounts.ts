const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

/** In powers of 1000, as the web app shows them. */
export function bytesInWords(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), UNITS.length - 1);
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${UNITS[power]}`;
}

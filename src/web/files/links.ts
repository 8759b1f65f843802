/** The page that shows a file or a folder. */
export function fileLink(path: string): string {
  return `/files?${new URLSearchParams({ path })}`;
}

/** The bytes, for an image, a player or a download. The daemon never lets them run as a page. */
export function contentUrl(path: string): string {
  return `/v1/files/content?${new URLSearchParams({ path })}`;
}

export function zipUrl(path: string): string {
  return `/v1/files/zip?${new URLSearchParams({ path })}`;
}

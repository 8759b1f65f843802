import type { Item } from './changes.ts';
import { contentUrl, zipUrl } from './links.ts';

/** The browser does the transfer itself, so no file is held in the page's memory. */
export function download({ path, type }: Item): void {
  const href = type === 'directory' ? zipUrl(path) : contentUrl(path);
  Object.assign(document.createElement('a'), { href, download: '' }).click();
}

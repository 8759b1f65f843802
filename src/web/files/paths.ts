// Paths as the daemon spells them: `~`, relative inside the home, and absolute outside it.

const HOME = '/root';

/** The daemon's spelling of any path, as far as the text tells: it follows no link. */
export function tidy(path: string): string {
  const absolute = absoluteOf(path);
  if (absolute === HOME) return '~';
  if (!absolute.startsWith(`${HOME}/`)) return absolute;
  const relative = absolute.slice(HOME.length + 1);
  return /^~(\/|$)/.test(relative) ? `./${relative}` : relative;
}

export function childOf(folder: string, name: string): string {
  return tidy(`${folder}/${name}`);
}

export function parentOf(path: string): string {
  return childOf(path, '..');
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function isWithin(path: string, folder: string): boolean {
  return `${absoluteOf(path)}/`.startsWith(absoluteOf(folder).replace(/\/?$/, '/'));
}

/** From the nearest of `tops` above a path, or else from `/`, down to the path. */
export function trailTo(path: string, tops: string[]): string[] {
  const trail = [tidy(path)];
  for (let top = tidy(path); top !== '/' && !tops.includes(top); trail.unshift(top)) top = parentOf(top);
  return trail;
}

/** "Report (2).pdf", or the next number that is free. */
export function freeName(name: string, taken: Set<string>, isFolder: boolean): string {
  const extension = (!isFolder && /(?<=.)(\.tar)?\.[^.]+$/.exec(name)?.[0]) || '';
  const stem = name.slice(0, name.length - extension.length);
  for (let number = 2; ; number++) {
    const next = `${stem} (${number})${extension}`;
    if (!taken.has(next)) return next;
  }
}

function absoluteOf(path: string): string {
  const whole = path.startsWith('/') ? path : `${HOME}/${path.replace(/^~(?=\/|$)/, '')}`;
  const names: string[] = [];
  for (const name of whole.split('/')) {
    if (name === '..') names.pop();
    else if (name !== '' && name !== '.') names.push(name);
  }
  return `/${names.join('/')}`;
}

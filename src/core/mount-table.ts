import { existsSync, readFileSync } from 'node:fs';

/** One of the kernel's mounts, as this process sees it. */
export interface HostMount {
  point: string;
  /** The part of its file system that is mounted. */
  root: string;
  type: string;
  /** Its own, and then its file system's. */
  options: string[];
}

const TABLE = '/proc/self/mountinfo';

/** Oldest first. It is empty on a host that is not Linux. */
export function hostMounts(): HostMount[] {
  return existsSync(TABLE) ? parseMountTable(readFileSync(TABLE, 'utf8')) : [];
}

export function mountsInside(folder: string): HostMount[] {
  const start = folder.replace(/\/?$/, '/');
  return hostMounts().filter(({ point }) => point !== folder && point.startsWith(start));
}

export function parseMountTable(mountinfo: string): HostMount[] {
  return mountinfo
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [own = '', shared = ''] = line.split(' - ');
      const [, , , root = '', point = '', options] = own.split(' ');
      const [type = '', , more] = shared.split(' ');
      return {
        point: unescaped(point),
        root: unescaped(root),
        type,
        options: `${options},${more}`.split(','),
      };
    });
}

function unescaped(path: string): string {
  return path.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
}

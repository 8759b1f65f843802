import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Fills the folder that a container's /etc/localtime leads to. It is mounted, so a change needs
 * no call to the container, and reaches one whose root is read-only.
 */
export function writeZoneFolder(folder: string, zone: string): void {
  const [name, aside] = [join(folder, 'timezone'), `${folder}.new`];
  if (existsSync(name) && readFileSync(name, 'utf8') === `${zone}\n`) return;
  mkdirSync(folder, { recursive: true });
  rmSync(aside, { force: true });
  // A link and not a copy, since Node and others read the zone's name off its target.
  symlinkSync(`/usr/share/zoneinfo/${zone}`, aside);
  renameSync(aside, join(folder, 'localtime'));
  writeFileSync(aside, `${zone}\n`);
  renameSync(aside, name);
}

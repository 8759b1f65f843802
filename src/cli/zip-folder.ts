import { constants } from 'node:fs';
import { Readable } from 'node:stream';
import { writeZip, type ZipMember } from '../core/zip-writer.ts';
import { checkContents, type Item } from '../skills/contents.ts';
import { itemsOnHost } from '../skills/host-skill.ts';

const { S_IFDIR, S_IFLNK, S_IFREG } = constants;

/** A skill's folder on this machine as a ZIP. It is checked first, so that a wrong folder is never sent whole. */
export async function zipFolder(folder: string): Promise<Readable> {
  const items = await checkContents(itemsOnHost(folder));
  return Readable.from(writeZip(items.map(memberOf)), { objectMode: false });
}

function memberOf(item: Item): ZipMember {
  const { path, size, target } = item;
  const empty = { name: path, modifiedMs: Date.now(), size: 0, bytes: [] };
  if (item.type === 'directory') return { ...empty, name: `${path}/`, mode: S_IFDIR | 0o755 };
  if (target === undefined)
    return { ...empty, mode: S_IFREG | (item.executable ? 0o755 : 0o644), size, bytes: item.read() };
  const text = Buffer.from(target);
  return { ...empty, mode: S_IFLNK | 0o777, size: text.length, bytes: [text] };
}

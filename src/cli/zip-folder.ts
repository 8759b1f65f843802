import type { Readable } from 'node:stream';
import { ZipFile } from 'yazl';
import { checkContents } from '../skills/contents.ts';
import { itemsOnHost } from '../skills/host-skill.ts';

/** A skill's folder on this machine as a ZIP. It is checked first, so that a wrong folder is never sent whole. */
export async function zipFolder(folder: string): Promise<Readable> {
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  zip.on('error', (error: Error) => output.destroy(error));
  for (const { path, type, target } of await checkContents(itemsOnHost(folder))) {
    if (type === 'directory') zip.addEmptyDirectory(path);
    else if (target !== undefined) zip.addBuffer(Buffer.from(target), path, { mode: 0o120777 });
    else zip.addFile(`${folder}/${path}`, path);
  }
  zip.end();
  return output;
}

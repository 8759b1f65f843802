import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';
import type { Member } from './berth.ts';

export function skillText(name: string, description = `Does ${name}.`, more = ''): string {
  return `---\nname: ${name}\ndescription: ${description}\n${more}---\n\n# ${name}\n`;
}

/** Writes files below a folder of the host, as somebody on the box would. */
export function drop(folder: string, files: Record<string, string | Buffer>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export function zipOf(files: Record<string, string | Buffer | { link: string }>): Promise<Buffer> {
  const zip = new ZipFile();
  for (const [path, content] of Object.entries(files)) {
    if (typeof content === 'object' && 'link' in content)
      zip.addBuffer(Buffer.from(content.link), path, { mode: 0o120777 });
    else zip.addBuffer(Buffer.from(content), path, { compress: !path.endsWith('.raw') });
  }
  zip.end();
  return buffer(zip.outputStream);
}

/** Those that are not builtin. */
export async function skillsOf(member: Member, project?: string) {
  const { items } = await member.tool('list_items', { type: 'skills', project });
  return items.flatMap((item) => ('scope' in item && item.scope !== 'builtin' ? item : []));
}

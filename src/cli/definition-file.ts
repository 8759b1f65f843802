import { readFileSync } from 'node:fs';
import { BerthError, explain } from '../core/errors.ts';

/** A YAML or JSON file, or standard input for `-`. The daemon checks what it holds. */
export async function readDefinition<Definition>(file: string): Promise<Definition> {
  const [{ parse }, { decodeFile }] = await Promise.all([import('yaml'), import('../core/encoding.ts')]);
  try {
    const definition = parse(
      decodeFile(readFileSync(file === '-' ? 0 : file))?.replace(/\r\n?/g, '\n') ?? '',
    );
    // An empty group would allow everything.
    if (!definition) throw new Error('it is empty, or not text');
    return definition;
  } catch (error) {
    throw new BerthError('invalid_input', `${file} cannot be read: ${explain(error)}`);
  }
}

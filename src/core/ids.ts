import { customAlphabet } from 'nanoid';

// Lower case and digits alone, so that an id is safe in a container's name, a path and a command line.
const generate = customAlphabet('0123456789abcdefghijkmnpqrstuvwxyz');

export function newId(length = 14): string {
  return generate(length);
}

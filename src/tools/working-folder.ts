import { HOME, normalise } from '../namespace/paths.ts';
import type { Tool } from './tool.ts';

// The shell cannot reach memory, so it cannot disagree. From another folder these would make a look-alike.
const MEMORY = /^(user|shared)-memory(\/|$)/;

/** A call's arguments with their paths made absolute, so that policy, an approver and the tool see the real target. */
export function fromFolder(
  folder: string | undefined,
  tool: Pick<Tool, 'paths' | 'usesPaths'>,
  input: unknown,
): unknown {
  const paths = tool.paths ?? (tool.usesPaths && { path: '.' });
  if (folder === undefined || !paths) return input;
  const fields: Record<string, unknown> = { ...Object(input) };
  for (const [name, otherwise] of Object.entries(paths)) {
    const path = fields[name] ?? otherwise;
    if (typeof path === 'string') fields[name] = resolveFrom(folder, path);
  }
  return fields;
}

/** Keeps a slash at the end, which says that a folder is meant. */
export function resolveFrom(folder: string, path: string): string {
  const absolute = normalise(path, MEMORY.test(path) ? HOME : folder);
  return path.endsWith('/') && absolute !== '/' ? `${absolute}/` : absolute;
}

import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { BerthError, systemCode } from '../../core/errors.ts';

export const COMMAND = /^\w[\w.+-]{0,99}$/;

const versionSchema = z.object({
  /** The name of its folder. */
  id: z.string().regex(/^[0-9a-z]+$/),
  tag: z.string(),
  date: z.string(),
  prerelease: z.boolean(),
  pinned: z.boolean(),
  asset: z.string(),
  asset_id: z.int(),
  sha256: z.string(),
  /** GitHub's digest or a checksum file. Null means unverified: no hash was published. */
  verified_by: z.string().nullable(),
  commands: z.array(z.string().regex(COMMAND)),
});

const toolSchema = z.object({
  name: z.string().regex(/^[\w-]+\/[\w.-]+$/),
  current: versionSchema,
  previous: versionSchema.optional(),
});

export type Version = z.output<typeof versionSchema>;
export type Tool = z.output<typeof toolSchema>;

/** Damaged records are never taken for empty ones, which would have every tool swept away. */
export async function readRecords(file: string): Promise<Tool[]> {
  try {
    return z.array(toolSchema).parse(JSON.parse(await readFile(file, 'utf8')));
  } catch (cause) {
    if (systemCode(cause) === 'ENOENT') return [];
    throw new BerthError(
      'conflict',
      "The tools folder's github/installed.json cannot be read. Restore it, or delete it and install the tools again.",
      { cause },
    );
  }
}

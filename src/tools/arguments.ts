import { z } from 'zod';

export const pathArgument = z
  .string()
  .min(1, 'must not be empty')
  .describe(
    'Relative to the home, or absolute. It may be in shared/, projects/, user-memory/ or shared-memory/.',
  );

/** What can be passed to a program. */
export const argument = z.string().refine((text) => !text.includes('\0'), 'must not hold a NUL character');

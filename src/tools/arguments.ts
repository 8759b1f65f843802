import { z } from 'zod';

export const pathArgument = z
  .string()
  .min(1, 'must not be empty')
  .describe(
    'Absolute, or relative to the working folder: the home, unless you were told another. ~ is the home, with shared/, projects/, user-memory/ and shared-memory/.',
  );

/** What can be passed to a program. */
export const argument = z.string().refine((text) => !text.includes('\0'), 'must not hold a NUL character');

import { z } from 'zod';

export const pathArgument = z
  .string()
  .min(1, 'must not be empty')
  .describe(
    'Relative to the home, or absolute. It may be in shared/, projects/, user-memory/ or shared-memory/.',
  );

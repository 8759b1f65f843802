import { z } from 'zod';

/** Stands for all people in a list of members. */
export const EVERYONE = 'everyone';

const RESERVED_USERNAMES = ['shared', 'builtin', 'readme.md', EVERYONE];

export const usernameSchema = z
  .string()
  .toLowerCase()
  .regex(
    /^[a-z0-9][a-z0-9._-]{0,31}$/,
    'use 1 to 32 letters, digits, dots, dashes or underscores, starting with a letter or a digit',
  )
  .refine((name) => !RESERVED_USERNAMES.includes(name), 'this name is reserved; choose another');

export const KEY_PATTERN = /^berth_[0-9a-f]{32}$/;

/** A one-line name that people give to things such as keys and apps. */
export const labelSchema = z
  .string()
  .trim()
  .min(1)
  .max(100)
  .regex(/^\P{Cc}*$/u, 'use no line breaks or control characters');

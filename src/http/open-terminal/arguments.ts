import { z } from 'zod';

// Arguments as Open WebUI writes a model's: Python's spelling in a query, and null for what is left out.

const ABSENT: unknown[] = ['', 'null', 'None', null];
const QUOTED = /(?<!\\)(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")/g;

export function optional<Schema extends z.ZodType>(schema: Schema, description: string) {
  return z
    .preprocess((value) => (ABSENT.includes(value) ? undefined : value), schema.optional())
    .describe(description);
}

export const path = z.string().min(1, 'must not be empty');

export const count = (least: number, most = Number.MAX_SAFE_INTEGER) =>
  z.coerce.number().int().min(least).max(most);

export const flag = z.preprocess(
  (value) => (typeof value === 'string' ? (z.stringbool().safeParse(value).data ?? value) : value),
  z.boolean(),
);

export const globs = z.preprocess(
  (value) => (typeof value === 'string' ? listOf(value) : value),
  z.array(z.string().min(1).max(256)).max(32),
);

/** A Python or JSON list of strings, or else one string, which may be a glob such as `[ab]*`. */
export function listOf(text: string): string[] {
  if (!/^\[[\s,]*\]$/.test(text.replace(QUOTED, ''))) return [text];
  return [...text.matchAll(QUOTED)].map(([, single, double]) =>
    (single ?? double ?? '').replace(/\\(.)/g, '$1'),
  );
}

import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { BerthError } from './errors.ts';

const MOST_PROBLEMS = 5;

/** Parses input, or throws `invalid_input` naming each field that is wrong. */
export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .flatMap((issue) => problemsOf(issue, schema, input))
    .slice(0, MOST_PROBLEMS);
  const message = problems.map(({ field, problem }) => (field ? `${field}: ${problem}` : problem)).join('; ');
  throw new BerthError('invalid_input', message, { details: { problems } });
}

/** Points a mistyped word to the one that was probably meant, or else to all of them. */
export function suggest(word: string, known: readonly string[]): string {
  if (known.length === 0) return 'none is expected';
  const typed = word.slice(0, 100).toLowerCase();
  const nearest = closest(typed, known);
  const near = distance(typed, nearest) <= Math.max(2, nearest.length / 3);
  return near ? `did you mean "${nearest}"?` : `expected one of ${known.join(', ')}`;
}

function problemsOf(
  issue: z.core.$ZodIssue,
  schema: z.ZodType,
  input: unknown,
): { field: string; problem: string }[] {
  const field = issue.path.join('.').slice(0, 100);
  if (issue.code === 'unrecognized_keys' && !field && schema instanceof z.ZodObject) {
    const known = Object.keys(schema.shape);
    return issue.keys
      .slice(0, MOST_PROBLEMS)
      .map((key) => ({ field: key.slice(0, 100), problem: `unknown key (${suggest(key, known)})` }));
  }
  if (issue.path.length === 1 && !Object.hasOwn(Object(input), field))
    return [{ field, problem: 'required' }];
  const message = issue.code === 'invalid_key' ? issue.issues[0]?.message : undefined;
  return [{ field, problem: (message ?? issue.message).replace(/^Invalid input: /, '') }];
}

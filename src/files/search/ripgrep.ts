import { z } from 'zod';
import { BerthError } from '../../core/errors.ts';
import { KIB, LIMITS, MIB } from '../../core/limits.ts';
import { isWithin } from '../../namespace/paths.ts';
import type { Computer } from '../../runtime/computer.ts';
import { ProgramFailure, runProgram } from '../../runtime/programs.ts';
import { badPattern, type Query, SKIPPED_FOLDERS, sourceOf } from './query.ts';
import { LINE_CHARACTERS, type Results } from './results.ts';

const RECORD_CHARACTERS = 64 * KIB;

const pathSchema = z
  .string()
  .max(2 * LIMITS.pathBytes)
  .refine((path) => !/\0|\/\.\.?(\/|$)/.test(path));
const recordSchema = z.discriminatedUnion('is', [
  z.object({
    is: z.enum(['match', 'context']),
    path: pathSchema,
    line: z.int().min(1),
    text: z.string().max(2 * LINE_CHARACTERS + 2),
  }),
  z.object({ is: z.literal('unreadable'), path: pathSchema }),
  z.object({ is: z.literal('bad_pattern'), why: z.string() }),
]);

/** Searches a file or a folder in the container, apart from `skip`. runtime-image/guest/search.py is the other side. */
export async function ripgrep(
  computer: Computer,
  { root, skip, query }: { root: string; skip: string[]; query: Query },
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  // As input, so that nothing of the caller's comes near a shell.
  const request = JSON.stringify({
    root,
    skip,
    skip_names: query.includeIgnored ? [] : SKIPPED_FOLDERS,
    use_ignore_files: !query.includeIgnored,
    pattern: sourceOf(query),
    glob: query.glob ?? null,
    ignore_case: query.ignoreCase,
    context: query.context,
    line_characters: LINE_CHARACTERS,
  });
  const output = runProgram(computer, {
    script: 'search.py',
    args: [],
    input: [Buffer.from(request)],
    seconds: LIMITS.searchSeconds,
    outputBytes: 16 * MIB,
    signal,
  });
  try {
    for await (const record of recordsOf(output)) {
      if (record.is === 'bad_pattern') throw badPattern(record.why);
      const { path } = record;
      if (!isWithin(path, root) || skip.some((folder) => isWithin(path, folder))) continue;
      if (record.is === 'unreadable') results.missed(path, 'unreadable');
      else results.add({ path, line: record.line, text: record.text, isMatch: record.is === 'match' });
      if (results.stopped) return;
    }
  } catch (error) {
    if (!(error instanceof ProgramFailure)) throw error;
    if (error.reason === 'refused')
      throw new BerthError('invalid_input', `The search failed: ${error.message}`);
    results.stop(`The search stopped early: ${error.message} Narrow the path or glob.`);
  }
}

/** One JSON object a line, in ASCII. */
async function* recordsOf(output: AsyncIterable<Buffer>): AsyncGenerator<z.output<typeof recordSchema>> {
  let rest = '';
  for await (const piece of output) {
    const lines = (rest + piece.toString('latin1')).split('\n');
    rest = lines.pop() ?? '';
    if (rest.length > RECORD_CHARACTERS) throw new Error('The guest sent a search result that is too long.');
    for (const line of lines) yield recordSchema.parse(JSON.parse(line));
  }
}

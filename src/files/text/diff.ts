import { structuredPatch } from 'diff';
import { LIMITS } from '../../core/limits.ts';
import type { TextFormat } from './format.ts';
import { clip, countBreaks, linesOf, type Span, widen } from './lines.ts';
import { readable } from './units.ts';

export interface Change extends Span {
  text: string;
}

const CONTEXT_LINES = 3;
const COMPARED_CHARACTERS = 1_000_000;

/** The hunks of a unified diff. Only the text around the first changes is compared, whatever the file's size. */
export function diffOf(
  units: string,
  changes: Change[],
  { charset, newline }: TextFormat,
): { diff: string; diffTruncated: boolean } {
  const plain = (part: string): string =>
    readable(part, charset).replaceAll(newline === '\r' ? '\r' : '\r\n', '\n');
  let diff = '';
  let line = 0;
  let counted = 0;
  let shift = 0;
  for (const region of regionsOf(units, changes, newline)) {
    if (diff.length > LIMITS.diffCharacters) break;
    line += countBreaks(units.slice(counted, region.start), newline);
    counted = region.start;
    const [before, after] = [plain(units.slice(region.start, region.end)), plain(region.text)];
    for (const { oldStart, oldLines, newStart, newLines, lines } of hunksOf(before, after)) {
      diff += `@@ -${range(line + oldStart, oldLines)} +${range(line + shift + newStart, newLines)} @@\n`;
      diff += `${lines.join('\n')}\n`;
    }
    shift += countBreaks(after, '\n') - countBreaks(before, '\n');
  }
  return {
    diff: clip(diff, LIMITS.diffCharacters),
    diffTruncated: diff.length > LIMITS.diffCharacters || changes.length > LIMITS.diffChanges,
  };
}

/** The changes with the lines around them, joined where those touch. */
function regionsOf(units: string, changes: Change[], newline: TextFormat['newline']): Change[] {
  // Context must not run on into a change that is left out, and show it as not made.
  const firstHidden = changes[LIMITS.diffChanges];
  const limit = firstHidden ? widen(units, firstHidden, 0, newline).start : units.length;
  const regions: Change[] = [];
  let previousEnd = 0;
  for (const change of changes.slice(0, LIMITS.diffChanges)) {
    const wide = widen(units, change, CONTEXT_LINES, newline);
    const end = Math.max(change.end, Math.min(wide.end, limit));
    const open = regions.at(-1);
    const joins = open !== undefined && wide.start <= open.end;
    const lead = joins
      ? open.text.slice(0, open.text.length - (open.end - previousEnd)) +
        units.slice(previousEnd, change.start)
      : units.slice(wide.start, change.start);
    if (joins) regions.pop();
    regions.push({
      start: joins ? open.start : wide.start,
      end,
      text: lead + change.text + units.slice(change.end, end),
    });
    previousEnd = change.end;
  }
  return regions;
}

function hunksOf(before: string, after: string) {
  const options = { context: CONTEXT_LINES, maxEditLength: 400 };
  const small = before.length + after.length <= COMPARED_CHARACTERS;
  const patch = small && structuredPatch('', '', before, after, '', '', options);
  if (patch) return patch.hunks;
  // Too much to compare, so all of the one is shown as replaced by the other, as far as a reply has room.
  const marked = (mark: string, text: string): string[] =>
    [...linesOf(text.slice(0, LIMITS.diffCharacters + 1))].map((line) => mark + line);
  const count = (text: string): number =>
    countBreaks(text, '\n') + Number(text !== '' && !text.endsWith('\n'));
  const lines = [...marked('-', before), ...marked('+', after)];
  return [{ oldStart: 1, oldLines: count(before), newStart: 1, newLines: count(after), lines }];
}

/** The format numbers an empty range by the line before it. */
function range(start: number, lines: number): string {
  return `${lines === 0 ? start - 1 : start},${lines}`;
}

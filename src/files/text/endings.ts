import { diffArrays } from 'diff';
import type { Span } from './lines.ts';

// Comparing costs the product of these. Past them, lines are paired by their position.
const MOST_LINES = 20_000;
const MOST_CHANGED_LINES = 400;

/**
 * Gives the text for each place where `old` was found, asked in order. A line that stays keeps the ending that
 * it had, and a new line takes its neighbour's, so a file of mixed endings changes only where it was meant to.
 */
export function withLocalEndings(text: string, old: string, replacement: string): (span: Span) => string {
  if (!text.includes('\r\n') || !replacement.includes('\n')) return () => replacement;
  if (!/(?<!\r)\n/.test(text)) {
    const uniform = replacement.replace(/\r?\n/g, '\r\n');
    return () => uniform;
  }
  const lines = replacement.split('\n');
  const origins = originsOf(old.split('\n'), lines);
  const lastBreak = text.lastIndexOf('\n');
  let nextBreak = -1;
  return ({ start, end }) => {
    if (nextBreak < end) nextBreak = end > lastBreak ? lastBreak : text.indexOf('\n', end);
    const endings = [
      ...(text.slice(start, end).match(/\r?\n/g) ?? []),
      text[nextBreak - 1] === '\r' ? '\r\n' : '\n',
    ];
    const ended = lines.map((line, index) => {
      if (index === lines.length - 1) return line;
      return line + (line.endsWith('\r') ? '\n' : endings[origins[index] ?? 0]);
    });
    return ended.join('');
  };
}

/** For each new line, the index of the old line that it is, replaces or follows. */
function originsOf(before: string[], after: string[]): number[] {
  const changes =
    before.length <= MOST_LINES && diffArrays(before, after, { maxEditLength: MOST_CHANGED_LINES });
  if (!changes) return after.map((_, index) => Math.min(index, before.length - 1));
  const origins: number[] = [];
  let passed = 0;
  let removed = 0;
  for (const change of changes) {
    for (let index = 0; index < change.count && !change.removed; index++) {
      origins.push(
        change.added ? Math.max(0, Math.min(passed - removed + index, passed - 1)) : passed + index,
      );
    }
    if (!change.added) passed += change.count;
    removed = change.removed ? change.count : 0;
  }
  return origins;
}

import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { TextFormat } from './format.ts';
import { clip, countBreaks, linesOf, numbered, type Span, widen } from './lines.ts';
import { occurrences } from './occurrences.ts';
import { similarSpans } from './similar.ts';
import { readable } from './units.ts';

const NEAR_MISSES = 3;
const SHOWN_MATCHES = 8;
const EXCERPT_CHARACTERS = 1200;
const TELLING_LENGTH = 12;

/** Says where `old` nearly is, so that the next try can succeed without another read. */
export function noMatch(
  text: string,
  edit: { old: string; new: string },
  { newline }: TextFormat,
): BerthError {
  const misses = similarSpans(text, edit.old, NEAR_MISSES).map((span) => {
    const { start, end } = widen(text, span, 1, newline);
    return { line: countBreaks(text.slice(0, start), newline) + 1, text: text.slice(start, end) };
  });
  const shown = misses.map(({ line, text }) => ({ line, text: clip(text, EXCERPT_CHARACTERS) }));
  const message = [
    'old was not found, so nothing was changed.',
    ...hints(text, edit, misses[0]?.text),
    misses.length > 0
      ? `Copy it exactly from the file. The nearest text:\n${shown.map(({ line, text }) => numbered(text, line, newline)).join('\n--\n')}`
      : 'Nothing in the file is like it. Look again with read_file or grep_files.',
  ];
  return new BerthError('invalid_input', message.join(' '), { details: { near_misses: shown } });
}

export function ambiguous(units: string, spans: Span[], { charset, newline }: TextFormat): BerthError {
  let line = 1;
  let counted = 0;
  const matches = spans.slice(0, SHOWN_MATCHES).map(({ start }) => {
    line += countBreaks(units.slice(counted, start), newline);
    counted = start;
    const wide = widen(units, { start, end: start }, 0, newline);
    const [text = ''] = linesOf(readable(units.slice(wide.start, wide.end), charset), newline);
    return { line, text: clip(text, 200, readable(units.slice(wide.start, start), charset).length) };
  });
  const count = spans.length > LIMITS.replacements ? `over ${LIMITS.replacements}` : spans.length;
  return new BerthError(
    'invalid_input',
    `old occurs ${count} times, so nothing was changed. Add some of the text around it, or set replace_all. ` +
      `${spans.length > matches.length ? 'The first are' : 'They are'} at:\n` +
      matches.map(({ line, text }) => `${line}\t${text}`).join('\n'),
    { details: { matches } },
  );
}

function hints(text: string, edit: { old: string; new: string }, nearest = ''): string[] {
  const has = (within: string, part: string): boolean => !occurrences(within, part, true).next().done;
  const squeezed = (part: string): string => part.replace(/\s+/g, '');
  const lines = edit.old.split(/\r?\n/, LIMITS.pageLines);
  if (lines.every((line) => line === '' || /^\d+\t/.test(line)) && squeezed(edit.old))
    return ['If it has the line numbers that read_file shows, leave them out.'];
  if (edit.new.length >= TELLING_LENGTH && !has(edit.old, edit.new) && has(text, edit.new))
    return ['The file already holds new, so this edit may have been made before.'];
  if (!nearest) return [];
  if (has(squeezed(nearest), squeezed(edit.old))) return ['It differs only in spaces, tabs or line breaks.'];
  if (has(nearest.normalize(), edit.old.normalize()))
    return ['It differs only in how accents are stored: choose a piece that has none.'];
  const present = new Set(linesOf(nearest));
  // The first and the last may be only parts of lines.
  const odd = lines.findIndex((line, index) =>
    index === 0 || index === lines.length - 1 ? line !== '' && !has(nearest, line) : !present.has(line),
  );
  return lines.length > 1 && odd >= 0 ? [`Its line ${odd + 1} is the first that differs.`] : [];
}

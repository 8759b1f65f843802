import { diffArrays } from 'diff';

const ENDING = /\r\n?|\n/g;
const MOST_CHANGED_LINES = 2000;

/** As the editor holds it. */
export function withoutEndings(text: string): string {
  return text.replace(ENDING, '\n');
}

/** Gives each line of `edited` the ending that it had in `original`, and a new line the most common one. */
export function withEndings(edited: string, original: string): string {
  const endings: string[] = original.match(ENDING) ?? [];
  const uses = (ending: string): number => endings.filter((each) => each === ending).length;
  const [usual = '\n', other] = [...new Set(endings)].sort((a, b) => uses(b) - uses(a));
  if (!other) return edited.replaceAll('\n', usual);

  const lines = edited.split('\n');
  const chosen = origins(original.split(ENDING), lines).map((origin) => endings[origin] ?? usual);
  chosen[lines.length - 1] = '';
  for (let at = 1; at < lines.length; at++) {
    // The two would be read as one line break.
    if (chosen[at - 1] === '\r' && lines[at] === '' && chosen[at] === '\n') chosen[at] = '\r\n';
  }
  return lines.map((line, at) => line + chosen[at]).join('');
}

/** For each line after, the line before that it is or replaces, or else -1. */
function origins(before: string[], after: string[]): number[] {
  const changes = diffArrays(before, after, { maxEditLength: MOST_CHANGED_LINES });
  if (!changes) {
    const byText = new Map(before.map((line, at) => [line, at]));
    return after.map((line) => byText.get(line) ?? -1);
  }
  let next = 0;
  let replaced: number[] = [];
  return changes.flatMap(({ added, removed, value }) => {
    if (added) return value.map((_, at) => replaced[at] ?? -1);
    const passed = value.map(() => next++);
    replaced = removed ? passed : [];
    return removed ? [] : passed;
  });
}

import Papa from 'papaparse';

// Commas come last, since half the world writes them inside numbers.
const DELIMITERS = ['\t', ';', '|', ','];
const SAMPLE_ROWS = 30;

/** The cells of a CSV or TSV file whose lines end in "\n". */
export function rowsOf(text: string): string[][] {
  // Excel's way to name the delimiter.
  const [hint = '', named] = /^sep=([^"\n])\n/i.exec(text) ?? [];
  return parse(text.slice(hint.length), named ?? delimiterOf(text));
}

/** The one that splits the most rows into the same number of cells. */
function delimiterOf(text: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const widths = parse(text, delimiter, SAMPLE_ROWS).map((row) => row.length);
    const alike = widths.map((width) => (width > 1 ? widths.filter((each) => each === width).length : 0));
    return Math.max(0, ...alike) / (widths.length || 1);
  });
  return DELIMITERS[scores.indexOf(Math.max(...scores))] ?? ',';
}

function parse(text: string, delimiter: string, preview = 0): string[][] {
  return Papa.parse<string[]>(text, { delimiter, newline: '\n', skipEmptyLines: true, preview }).data;
}

// What a word is, for notes and queries alike. A change here needs a migration that rebuilds the index.

/** Scripts that put no space between words, or none before an ending. Each character is indexed as a word. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{Extended_Pictographic}`;
const ONE_UNSPACED = new RegExp(`[${UNSPACED}]`, 'u');
const EACH_UNSPACED = new RegExp(`[${UNSPACED}]`, 'gu');
const UNSPACED_RUN = new RegExp(`([${UNSPACED}]+)`, 'u');
const SEGMENTER = new Intl.Segmenter('und', { granularity: 'word' });
const SPACED_LETTERS = new RegExp(String.raw`(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}]){0,64}`, 'uy');
const SEPARATORS = /[^\p{L}\p{M}\p{N}\p{Extended_Pictographic}]+/gu;

/** Accents, Hebrew and Arabic vowel points, skin tones, and what is invisible. Other marks are part of a word. */
const IGNORED =
  /[\u0300-\u036f]|[\u0591-\u05bd]|[\u05c1\u05c2]|[\u064b-\u065f]|\u0640|\p{Emoji_Modifier}|(?!\u200b)\p{Default_Ignorable_Code_Point}/gu;

/** Letters that Unicode does not take apart, and typographic forms of the hyphen and the quotes. */
const PLAIN: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  ħ: 'h',
  ı: 'i',
  ς: 'σ',
  '‐': '-',
  '’': "'",
  '“': '"',
  '”': '"',
  '„': '"',
};
const NOT_PLAIN = new RegExp(`[${Object.keys(PLAIN).join('')}]`, 'g');

/** Such as wi-fi, in folded text. */
export const COMPOUND = /(?<![a-z0-9])[a-z]{1,32}(?:-[a-z]{1,32}){1,3}(?![a-z0-9])/g;

export function isAscii(text: string): boolean {
  return Buffer.byteLength(text) === text.length;
}

/** Takes away what people do not type when they search: case, accents, ligatures and full-width forms. */
export function fold(text: string): string {
  if (isAscii(text)) return text.toLowerCase();
  return (
    text
      // Normalising sorts a run of marks in quadratic time, and no language stacks this many.
      .replace(/([\p{M}\uff9e\uff9f]{16})[\p{M}\uff9e\uff9f]+/gu, '$1')
      // These two would come apart into letters, and change the word before them.
      .replace(/[™℠]/g, ' ')
      .normalize('NFKD')
      .toLowerCase()
      .replace(IGNORED, '')
      .replace(NOT_PLAIN, (letter) => PLAIN[letter] ?? letter)
      .normalize('NFC')
  );
}

/** Folded text as the index takes it: nothing but words and spaces. */
export function spaced(folded: string): string {
  return folded.replace(SEPARATORS, ' ').replace(EACH_UNSPACED, ' $& ');
}

/** A compound is there in both forms, so that "wifi" finds "Wi-Fi". */
export function indexed(text: string): string {
  const folded = fold(text);
  const joined = folded.match(COMPOUND)?.join(' ').replaceAll('-', '') ?? '';
  // FTS5 splits ASCII the same way itself, and sooner.
  return `${isAscii(folded) ? folded : spaced(folded)} ${joined}`;
}

/** The words of a folded query. Where a script has no spaces, a dictionary finds them. */
export function wordsOf(folded: string): string[] {
  return folded
    .split(SEPARATORS)
    .flatMap((run) => run.split(UNSPACED_RUN))
    .flatMap((run) => (isUnspaced(run) ? Array.from(SEGMENTER.segment(run), ({ segment }) => segment) : run))
    .filter(Boolean);
}

/** The words of a path. Every note would match the extension. */
export function nameOf(path: string): string {
  return path.replace(/\.(md|txt)$/i, '');
}

export function isUnspaced(text: string): boolean {
  return ONE_UNSPACED.test(text);
}

/** The rest of the word from this place in folded text. Empty if no word of a spaced script is there. */
export function wordFrom(folded: string, at: number): string {
  SPACED_LETTERS.lastIndex = at;
  return SPACED_LETTERS.exec(folded)?.[0] ?? '';
}

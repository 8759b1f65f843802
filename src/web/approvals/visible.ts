// What draws nothing, passes for a space, or changes the order of the text around it; and the sign
// for a line's end, which tells one from a line that is only wrapped.
const UNSEEN = /((?:(?![ \n\t])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u21b5\u2800\ufffc])+)/u;

/** Splits a text into what can be shown as it is, and runs of characters that must be shown by number. */
export function pieces(text: string): { shown: string; marked: boolean }[] {
  return text
    .split(UNSEEN)
    .map((piece, index) =>
      index % 2 === 0
        ? { shown: piece.replaceAll('\n', '↵\n'), marked: false }
        : { shown: [...piece].map(numberOf).join(' '), marked: true },
    )
    .filter(({ shown }) => shown !== '');
}

function numberOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

// What can be told of a command line in one pass, before the parser sees it. Quotes are not looked at.

const PLAIN_CHARACTERS = 4096;
const PLAIN_BRACKETS = 8;

/** So short and so flat that it is nearly always quick to parse. */
export function isPlain(text: string): boolean {
  if (text.length > PLAIN_CHARACTERS) return false;
  return (text.match(/[({[`]/g)?.length ?? 0) <= PLAIN_BRACKETS;
}

/** The most substitutions that are open at once. The parser reads the rest of the text again for each of them. */
export function nestingOf(text: string): number {
  let [open, most] = [0, 0];
  const brackets = /\$[({[]|[<>]\(|[)}\]]/g;
  while (brackets.test(text)) {
    open = ')}]'.includes(text.charAt(brackets.lastIndex - 1)) ? Math.max(0, open - 1) : open + 1;
    most = Math.max(most, open);
  }
  return most;
}

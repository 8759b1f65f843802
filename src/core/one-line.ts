const BREAK = /[\p{Cc}\u2028\u2029]/gu;

/** A name for a line of a list. One that could start another line is quoted. */
export function oneLine(name: string): string {
  return name.search(BREAK) < 0 ? name : JSON.stringify(name).replace(BREAK, ' ');
}

// A backslash and a whole pair are matched only to be stepped over.
const ESCAPE = /\\(?:\\|ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|(ud[89a-f][\da-f]{2}|u0000))/gi;

/**
 * JSON with U+FFFD for each escaped NUL or half of a character, which a file's name or a cut text can bring.
 * A provider that refuses one would refuse every later request of that conversation.
 */
export function wellFormed(json: string): string {
  return json.includes('\\u') ? json.replace(ESCAPE, (whole, odd) => (odd ? '\ufffd' : whole)) : json;
}

/** The inside of a tag. Each value is a JSON string, so it cannot end the tag, and a call can quote it as it is. */
export function attributes(values: Record<string, string | number>): string {
  const escaped = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return Object.entries(values)
    .map(
      ([name, value]) =>
        `${name}=${JSON.stringify(String(value)).replace(/[<>\u0085\u2028\u2029]/g, escaped)}`,
    )
    .join(' ');
}

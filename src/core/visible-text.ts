/** Takes out what a person cannot see and a model would read: controls, and Unicode's invisible copy of ASCII. */
export function visibleText(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\t\n]|[\u{e0000}-\u{e007f}]/gu, '');
}

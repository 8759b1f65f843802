import { expect, test } from 'vitest';
import { pieces } from '../../src/web/approvals/visible.ts';

const shown = (text) =>
  pieces(text)
    .map(({ shown, marked }) => (marked ? `[${shown}]` : shown))
    .join('');

test.each([
  ['ls \u202egpj.sh', 'ls [U+202E]gpj.sh'],
  ['a\u200b\u2066b\u00a0c', 'a[U+200B U+2066]b[U+00A0]c'],
  ['safe\r\u001b[2K\0', 'safe[U+000D U+001B][2K[U+0000]'],
  ['\u{e0041}\u3164\ufe0f\u2028\ud800', '[U+E0041 U+3164 U+FE0F U+2028 U+D800]'],
  ['Città 日本 שלום 🙂\n\t<b> U+202E', 'Città 日本 שלום 🙂↵\n\t<b> U+202E'],
  ['# no break↵', '# no break[U+21B5]'],
])('an approver is shown %j as %j', (text, expected) => {
  expect(shown(text)).toBe(expected);
});

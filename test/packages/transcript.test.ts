import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Transcript } from '../../src/packages/transcript.ts';

function linesOf(pieces: Buffer[]) {
  const lines = [];
  const transcript = new Transcript((line) => lines.push(line));
  for (const piece of pieces) transcript.add('stdout', piece);
  transcript.end();
  return lines;
}

test('the lines are clean and short, and the same however the output was cut up', () => {
  const text = fc.array(fc.constantFrom('a', 'é', '\n', '\r', '\r\n', '\x1b[31m', '\x07', 'x'.repeat(300)));
  fc.assert(
    fc.property(text, fc.nat(), (parts, at) => {
      const bytes = Buffer.from(parts.join(''));
      const cut = at % (bytes.length + 1);
      const lines = linesOf([bytes.subarray(0, cut), bytes.subarray(cut)]);
      expect(lines).toEqual(linesOf([bytes]));
      for (const line of lines) expect(line).toMatch(/^\P{Cc}{1,500}$/u);
    }),
  );
});

test('of a flood it keeps the end', () => {
  const transcript = new Transcript();
  transcript.add('stderr', Buffer.from(`${'noise\n'.repeat(50_000)}the cause`));
  const { lines } = transcript.end();
  expect(lines).toHaveLength(200);
  expect(lines.at(-1)).toBe('the cause');
});

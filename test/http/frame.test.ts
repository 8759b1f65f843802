import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { framed } from '../../src/http/frame.ts';

const frame = (html: string) =>
  framed({ stat: { size: html.length }, read: () => [Buffer.from(html)] } as never, 'page.html');

test('each link of a page is spoiled, up to the limit, and the rest of its text stays', async () => {
  const link = '<a href="//x">y</a>';
  expect(await frame(link.repeat(LIMITS.framedLinks))).toBe(
    '<a href\u2060="//x">y</a>'.repeat(LIMITS.framedLinks),
  );
  await expect(frame(link.repeat(LIMITS.framedLinks + 1))).rejects.toMatchObject({ code: 'too_large' });
});

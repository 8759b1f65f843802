/** No real character is made of more code units than this. */
const LONGEST_CHARACTER = 64;

/** The first `most` code points, or fewer, so that an accent or a joined emoji is not split. */
export function startOf(text: string, most: number): string {
  if (text.length <= most) return text;
  let end = 0;
  for (let count = 0; count < most && end < text.length; count++)
    end += (text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1;
  const start = new Intl.Segmenter().segment(text.slice(0, end + 2)).containing(end)?.index ?? end;
  return text.slice(0, end - start > LONGEST_CHARACTER ? end : start);
}

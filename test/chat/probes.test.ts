import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import type { Member } from '../support/berth.ts';
import { sharedBerth } from '../support/fixtures.ts';
import { sharedModel, Talk } from './support.ts';

const berth = sharedBerth({ env: { BERTH_IMAGE_VARIANT: 'standard' } });
const model = sharedModel(berth, { takes: ['image', 'pdf', 'audio', 'video'], context_tokens: 40_000 });
let ann: Member;

beforeAll(async () => {
  ann = await berth.addUser();
  await ann.sh(`set -e
make() { ffmpeg -nostdin -v error -f lavfi -i "$@"; }
make sine=d=2.5 a.wav
make sine=d=2.5 a.m4a
make color=s=32x32:r=1:d=3 a.mp4
make color=s=32x32:r=1:d=200 -f webm - > long.webm
make color=s=32x32 -frames:v 1 cover.png
ffmpeg -nostdin -v error -i a.wav -i cover.png -map 0 -map 1 -c:v copy cover.mp3
head -c 40 a.mp4 > bad.mp4
python3 - <<'END'
from reportlab.pdfgen.canvas import Canvas
for name, pages in [('two.pdf', 2), ('long.pdf', 150)]:
    pdf = Canvas(name)
    pdf.setTitle('x\\nPages: 1\\nEncrypted: no')
    for page in range(pages):
        pdf.drawString(72, 700, 'Words')
        pdf.showPage()
    pdf.save()
END`);
}, 1_800_000);

async function read(path: string, format = 'openai', more = {}) {
  model.script({ calls: [['read_file', { path, ...more }]] }, { text: 'Fine.' });
  const { messages } = await (await Talk.begin(ann.client, { model: format })).say('Read it');
  const { content } = model.requests[1].body.messages.at(-1);
  return { text: messages[2].text, part: Array.isArray(content) ? content.at(-1) : undefined };
}
const encoded = (path: string) => readFileSync(join(ann.home, path), 'base64');

test('a PDF is charged by its pages, and falls back to its text', async () => {
  const data = encoded('two.pdf');
  expect((await read('two.pdf')).part.file.file_data).toBe(`data:application/pdf;base64,${data}`);
  expect((await read('two.pdf', 'anthropic')).part).toMatchObject({ type: 'document', source: { data } });
  for (const [{ text, part }, words] of [
    [await read('long.pdf'), /needs 38700 tokens.*\n1\t\[Page 1\]/],
    [await read('two.pdf', 'openai', { start_line: 1 }), /^1\t\[Page 1\]/],
  ])
    expect([text, part]).toEqual([expect.stringMatching(words), undefined]);
});

test('a recording is charged by its duration, and sent in a form that the format has', async () => {
  expect(await read('a.wav')).toEqual({
    text: expect.stringContaining('3 seconds of audio'),
    part: { type: 'input_audio', input_audio: { format: 'wav', data: encoded('a.wav') } },
  });
  const { format, data } = (await read('a.m4a')).part.input_audio;
  expect([format, atob(data).slice(0, 3)]).toEqual(['mp3', 'ID3']);
  expect((await read('a.mp4')).part).toEqual({
    type: 'video_url',
    video_url: { url: `data:video/mp4;base64,${encoded('a.mp4')}` },
  });
  expect((await read('long.webm')).text).toMatch(/200 seconds of video: it needs 58000 tokens.*ffmpeg/);
  expect((await read('cover.mp3')).text).toContain('seconds of audio');
  expect((await read('bad.mp4')).text).toContain('damaged');
});

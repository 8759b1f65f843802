import { buffer } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from 'vitest';
import { ZipFile } from 'yazl';
import type { Member } from '../support/berth.ts';
import { refusal, sharedBerth } from '../support/fixtures.ts';

function zip(parts) {
  const archive = new ZipFile();
  for (const [name, text] of Object.entries(parts)) archive.addBuffer(Buffer.from(text), name);
  archive.end();
  return buffer(archive.outputStream);
}

const relations = (...targets) =>
  `<Relationships>${targets.map(([type, target], n) => `<Relationship Id="r${n}" Type="x/${type}" Target="${target}"/>`).join('')}</Relationships>`;
const word = (body, prologue = '') =>
  zip({
    '_rels/.rels': relations(['officeDocument', 'word/document.xml']),
    'word/document.xml': `${prologue}<document><body>${body}</body></document>`,
  });
const paragraph = (text) => `<p><r><t>${text}</t></r></p>`;

describe('on the base image', () => {
  const berth = sharedBerth();
  let user: Member;
  beforeAll(async () => {
    user = await berth.addUser();
  });
  async function read(path, bytes, more = {}) {
    await user.client.files.upload(path, await bytes);
    return (await user.client.tools.call('read_file', { path, ...more })).data;
  }

  test('a Word file is read as its author sees it, under any name', async () => {
    const body =
      '<p><r><t>Cit</t></r><del><r><t>gone</t></r></del><ins><r><t>tà</t><tab/><t>2027</t></r></ins></p>' +
      `<AlternateContent><Choice>${paragraph('box')}</Choice><Fallback>${paragraph('box')}</Fallback></AlternateContent>`;
    expect(await read('$(touch ran)\n-x.docx', word(body))).toMatchObject({
      kind: 'office',
      content: 'Città\t2027\nbox\n',
    });
  });

  test('a long document is paged, and its reader ends with the page', async () => {
    const long = word(Array.from({ length: 100_000 }, (_, n) => paragraph(`line ${n + 1}`)).join(''));
    expect(await read('long.docx', long)).toMatchObject({ truncated: true, next_line: 2001 });
    expect((await read('long.docx', long, { start_line: 2001, end_line: 2001 })).content).toBe('line 2001\n');
    await expect.poll(async () => (await user.run("pgrep -f 'convert[.]py'")).stdout).toBe('');
  });

  test('slides come in the order of the show, with their notes', async () => {
    const slides = zip({
      '_rels/.rels': relations(['officeDocument', '/ppt/presentation.xml']),
      'ppt/presentation.xml':
        '<presentation xmlns:r="r"><sldId id="9" r:id="r1"/><sldId id="8" r:id="r0"/></presentation>',
      'ppt/_rels/presentation.xml.rels': relations(
        ['slide', 'slides/slide1.xml'],
        ['slide', 'slides/slide2.xml'],
      ),
      'ppt/slides/slide1.xml': `<sld>${paragraph('Thanks')}</sld>`,
      'ppt/slides/slide2.xml': `<sld>${paragraph('Welcome')}</sld>`,
      'ppt/slides/_rels/slide2.xml.rels': relations(['notesSlide', '../notes/1.xml']),
      'ppt/notes/1.xml': `<notes>${paragraph('Smile')}${paragraph('1')}</notes>`,
    });
    expect((await read('talk.pptx', slides)).content).toBe(
      '[Slide 1]\nWelcome\n[Notes]\nSmile\n[Slide 2]\nThanks\n',
    );
  });

  test('OpenDocument text and sheets are read, without the empty remainder of a sheet', async () => {
    const text = '<d><h outline-level="2">Plan</h><p>a<s c="2"/><span>b</span>c</p></d>';
    expect((await read('plan.odt', zip({ 'content.xml': text }))).content).toBe('## Plan\na  bc\n');
    const sheet =
      '<d><spreadsheet><table name="Costs"><table-row><table-cell number-columns-repeated="2"><p>5</p></table-cell>' +
      '<table-cell date-value="2027-02-01"><p>01/02/27</p></table-cell></table-row><table-row number-rows-repeated="1048575">' +
      '<table-cell number-columns-repeated="16384"/></table-row></table></spreadsheet></d>';
    expect((await read('costs.ods', zip({ 'content.xml': sheet }))).content).toBe(
      '[Sheet: Costs]\n5\t5\t2027-02-01\n',
    );
  });

  test('a damaged document is refused, as is one whose entities would fill the memory', async () => {
    const entities = Array.from({ length: 10 }, (_, n) => `<!ENTITY e${n + 1} "${`&e${n};`.repeat(10)}">`);
    const swelling = word(paragraph('&e10;'), `<!DOCTYPE d [<!ENTITY e0 "ha">${entities.join('')}]>`);
    for (const bytes of [(await word(paragraph('x'))).subarray(0, 150), word('<p>'), swelling])
      await expect(read('bad.docx', bytes)).rejects.toMatchObject(refusal('invalid_input', 'damaged'));
    expect(await read('plain.zip', zip({ 'a.txt': 'a' }))).toMatchObject({
      kind: 'binary',
      mime_type: 'application/zip',
    });
  });

  test('a PDF or a large photo names the package that it needs', async () => {
    await expect(read('a.pdf', '%PDF-1.4\n')).rejects.toMatchObject(
      refusal('invalid_input', /is a PDF document, but .* sudo apt-get install poppler-utils/),
    );
    const photo = Buffer.concat([Buffer.from('ffd8ffe0', 'hex'), Buffer.alloc(5_000_000)]);
    await expect(read('a.jpg', photo)).rejects.toMatchObject(refusal('invalid_input', 'install imagemagick'));
  });
});

describe('on the standard image', () => {
  const berth = sharedBerth({ env: { BERTH_IMAGE_VARIANT: 'standard' } });
  let user: Member;
  beforeAll(async () => {
    user = await berth.addUser();
  }, 1_800_000);
  const read = (path) => user.client.tools.call('read_file', { path });
  const python = (script) => user.sh(`python3 - <<'END'\n${script}\nEND`);

  test('a PDF is read by pages, and a scan, a locked one and a damaged one say what they are', async () => {
    await python(`
from reportlab.pdfgen.canvas import Canvas
for name, pages, password in [('报告 é.pdf', ['Città 5 €', '', 'End'], None), ('scan.pdf', [''], None), ('locked.pdf', ['x'], 'pw')]:
    pdf = Canvas(name, encrypt=password)
    for text in pages:
        pdf.drawString(72, 700, text)
        pdf.showPage()
    pdf.save()
open('bad.pdf', 'w').write('%PDF-1.4 nothing')`);
    expect((await read('报告 é.pdf')).text).toBe('1\t[Page 1]\n2\tCittà 5 €\n3\t[Page 3]\n4\tEnd');
    expect((await read('scan.pdf')).text).toContain('may be a scan');
    await expect(read('locked.pdf')).rejects.toMatchObject(refusal('invalid_input', 'locked'));
    await expect(read('bad.pdf')).rejects.toMatchObject(refusal('invalid_input', 'damaged'));
  });

  test('a Word file keeps its headings, lists, tables and footer', async () => {
    await python(`
import docx
d = docx.Document()
d.add_heading('Trip', 1)
d.add_paragraph('Tent', style='List Bullet')
cells = d.add_table(1, 2).rows[0].cells
cells[0].text, cells[1].text = 'Day\\none', 'Rome'
d.sections[0].footer.paragraphs[0].text = 'Draft'
d.save('/tmp/trip')`);
    expect((await read('/tmp/trip')).data.content).toBe('# Trip\n- Tent\nDay one\tRome\n[Footer]\nDraft\n');
  });

  test('a workbook shows dates as dates, and keeps its cells in their columns', async () => {
    await python(`
import datetime as t, openpyxl
book = openpyxl.Workbook()
sheet = book.active
sheet.append(['Tè', t.date(2027, 2, 1), t.datetime(2027, 2, 1, 9, 30), t.time(9, 30), True, 0.1 + 0.2, 0.25, 123, '=F1*2'])
sheet['G1'].number_format, sheet['H1'].number_format, sheet['F1'].number_format = '0%', '00000', '[Red]0.00 "days"'
sheet['C5'] = 7
book.create_sheet('Old').sheet_state = 'hidden'
book.save('costs.xlsx')`);
    expect((await read('costs.xlsx')).data.content).toBe(
      '[Sheet: Sheet]\nTè\t2027-02-01\t2027-02-01 09:30:00\t09:30:00\tTRUE\t0.3\t25%\t00123\t=F1*2\n' +
        '[Row 5]\n\t\t7\n[Sheet: Old (hidden)]\n',
    );
  });

  test('a large image in a format that models do not take becomes a small JPEG', async () => {
    await user.sh('magick -size 3000x1000 xc:red wide.bmp');
    const [{ mime_type, data }] = (await read('wide.bmp')).images;
    await user.client.files.upload('shown', Buffer.from(data, 'base64'));
    expect([mime_type, await user.sh("identify -format '%m %w' shown")]).toEqual(['image/jpeg', 'JPEG 2000']);
  });
});

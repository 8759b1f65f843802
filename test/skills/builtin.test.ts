import { readdirSync, readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '../../src/core/package.ts';
import type { Member } from '../support/berth.ts';
import { docker } from '../support/docker.ts';
import { sharedBerth } from '../support/fixtures.ts';

const IDS = readdirSync(packagePath('skills'));
const source = (id: string) => readFileSync(packagePath(`skills/${id}/SKILL.md`), 'utf8');
const header = (id: string) => parse(source(id).split('---\n')[1]);
const heredoc = (command: string, text: string) => `${command} <<'EOF'\n${text}\nEOF`;

const berth = sharedBerth({ env: { BERTH_IMAGE_VARIANT: 'standard' } });
let user: Member;

beforeAll(async () => {
  user = await berth.addUser();
  const container = await user.containerId();
  const networks = await docker('inspect', '--format={{json .NetworkSettings.Networks}}', container);
  for (const name of Object.keys(JSON.parse(networks)))
    await docker('network', 'disconnect', name, container);
  expect(await user.sh('tail -n +2 /proc/net/route')).toBe('');
}, 1_800_000);

/** A folder of the home in which to use one skill. */
function desk(id: string) {
  const enter = `set -e; mkdir -p ~/${id}; cd ~/${id}; PATH=$PATH:/root/skills/builtin/${id}/scripts\n`;
  const sh = (command: string) => user.sh(enter + command);
  const python = (script: string) =>
    sh(heredoc(`PYTHONPATH=~/skills/builtin/${id}/scripts python3 -`, script));
  return {
    sh,
    python,
    put: (name: string, content: Buffer | string) => user.put(`${id}/${name}`, content),
    read: async (name: string) => (await user.tool('read_file', { path: `${id}/${name}` })).content,
    /** Runs every example of the SKILL.md as it is written, and gives what they print. */
    async examples(): Promise<string> {
      let output = '';
      for (const [, indent, language, block] of source(id).matchAll(/^( *)```(\w*)\n(.*?)^\1```$/gms)) {
        const code = block.replaceAll(new RegExp(`^${indent}`, 'gm'), '');
        output += `${await sh(language === 'python' ? heredoc('python3 -', code) : code)}\n`;
      }
      return output;
    },
    /** What a command that must fail says. */
    async refused(command: string, input: unknown = ''): Promise<string> {
      const result = await user.run(enter + command, { stdin: JSON.stringify(input) });
      expect(result.exit_code).toBe(1);
      expect(result.stderr).not.toContain('Traceback');
      return result.stdout + result.stderr;
    },
  };
}

test('each skill says when to use it, and needs only what the standard image has', async () => {
  expect((await user.sh('ls skills/builtin')).split('\n')).toEqual(IDS);
  const { items } = await user.tool('list_items', { type: 'skills' });
  expect(items).toMatchObject(IDS.map((id) => ({ id, scope: 'builtin', valid: true })));
  for (const name of IDS) {
    expect(header(name)).toMatchObject({
      name,
      description: expect.stringMatching(/^.{20,700} Use .{20,300}$/),
    });
  }
  const packages = new Set(IDS.flatMap((id) => header(id).deps).map((dep) => dep.replace('system:', '')));
  const states = await user.sh(`dpkg-query -Wf '\${db:Status-Status}\\n' ${[...packages].join(' ')}`);
  expect(states.split('\n')).toEqual([...packages].map(() => 'installed'));
});

describe('pdf', () => {
  const { sh, python, examples, read, refused } = desk('pdf');
  beforeAll(async () => {
    await python(`
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfWriter
from reportlab.pdfgen.canvas import Canvas
scan = Image.new('L', (900, 300), 'white')
ImageDraw.Draw(scan).text((60, 40), 'Receipt 4711', font=ImageFont.truetype('DejaVuSans.ttf', 60))
scan.rotate(90, expand=True).save('sideways.pdf', resolution=300)
upright = PdfWriter(clone_from='sideways.pdf')
upright.pages[0].rotate(90)
upright.write('scan.pdf')
pdf = Canvas('form.pdf')
pdf.acroForm.textfield(name='name', x=72, y=700, width=200, maxlen=20)
pdf.acroForm.checkbox(name='agree', x=72, y=650)
for x, size in [(72, 'small'), (120, 'large')]:
    pdf.acroForm.radio(name='size', value=size, selected=size == 'small', x=x, y=600)
pdf.showPage()
pdf.save()`);
    await examples();
  });

  test('a report has its table, its chart, and a font for every script', async () => {
    expect(await read('report.pdf')).toMatch(/Soil & <compost> +240.*\[Page 2\].*Città, Привет, 花园/s);
    expect(await sh('pdffonts report.pdf')).toMatch(/(?=.*WenQuanYi)(?=.*Devanagari)(?=.*Arabic)/s);
    expect(await sh('pdfimages -list report.pdf')).toMatch(/image +1200 +400/);
  });

  test('pages are merged, turned, picked, locked and stamped', async () => {
    expect(await sh('pdfinfo -f 3 -l 3 merged.pdf')).toMatch(/Pages: +3.*rot: +180/s);
    expect(await read('unlocked.pdf')).toMatch(/Labels.*Garden report/s);
    expect(await refused('form.py locked.pdf')).toContain('is locked');
    expect(await read('stamped.pdf')).toContain('Paid in Łódź');
  });

  test('a form is filled, and a value that it cannot take is refused', async () => {
    expect(await read('filled.pdf')).toContain('Città Verde');
    const states =
      "print([each.get_object().get('/AS') for each in PdfReader('filled.pdf').pages[0].annotations])";
    expect(await python(`from pypdf import PdfReader\n${states}`)).toBe("[None, '/Yes', '/Off', '/large']");
    expect(await refused('form.py form.pdf no.pdf', { size: 'huge' })).toContain("['small', 'large']");
    expect(await refused('form.py form.pdf no.pdf', { nam: 'x' })).toContain("no field 'nam'");
    expect(await refused('form.py form.pdf filled.pdf', { name: 'x' })).toContain('exists already');
  });

  test('the words of a turned scan are found where they are seen', async () => {
    expect(await sh('pdftotext -x 0 -y 0 -W 130 -H 36 searchable.pdf -')).toBe('Receipt 4711');
  });
});

describe('xlsx', () => {
  const { sh, python, examples, put, read, refused } = desk('xlsx');
  beforeAll(async () => {
    const bank = 'Day;Payee;Code;Sum\r\n01/02/2027;"Caffè; bar";00123;-1.234,50\r\n02/02/2027;=1+1;7;3\r\n';
    await put('bank.csv', Buffer.from(bank, 'latin1'));
    await examples();
  });

  test('a workbook has the results of its formulas, and an edit keeps its chart', async () => {
    expect(await read('costs.xlsx')).toContain('=Seeds\t2027-03-08\t3\t10\t30\nSum\t\t\t\t80\n');
    expect(await read('costs-2.xlsx')).toContain(
      '2027-04-02\t3\t10\t30\nSum\t\t\t\t105\nWith tax\t\t\t\t126\n',
    );
    const chart = (name) => sh(`unzip -p ${name} xl/charts/chart1.xml`);
    expect(await chart('costs-2.xlsx')).toBe(await chart('costs.xlsx'));
  });

  test('a chart is drawn as an image', async () => {
    expect(await user.tool('read_file', { path: 'xlsx/costs.png' })).toMatchObject({ kind: 'image' });
    const share = await sh(
      "magick costs.png -alpha off -fill black +opaque '#2563a8' -threshold 0 -format '%[fx:mean]' info:",
    );
    expect(Number(share)).toBeGreaterThan(0.2);
  });

  test('a CSV file is read however it was saved, and its text stays text', async () => {
    expect(await read('bank.xlsx')).toContain(
      '2027-02-01\tCaffè; bar\t00123\t-1234.5\n2027-02-02\t=1+1\t7\t3\n',
    );
    expect(await sh('unzip -p bank.xlsx xl/worksheets/sheet1.xml')).not.toContain('<f>');
    await put(
      'wide.csv',
      Buffer.from('\ufeffsep=,\r\nid,n\r\n12345678901234567890,"1,200.5"\r\n', 'utf16le'),
    );
    await sh('from_csv.py wide.csv wide.xlsx');
    expect(await read('wide.xlsx')).toContain('id\tn\n12345678901234567890\t1200.5\n');
  });

  test('a filled-down formula outlives its first cell, and no doubtful result is stored', async () => {
    await python(`
import openpyxl, zipfile
book = openpyxl.Workbook()
for row in [[1, '=FIRST'], [2, '=NEXT']]:
    book.active.append(row)
book.active.merge_cells('D1:E1')
book.save('plain.xlsx')
with zipfile.ZipFile('plain.xlsx') as plain, zipfile.ZipFile('shared.xlsx', 'w') as shared:
    for name in plain.namelist():
        xml = plain.read(name).replace(b'<f>FIRST', b'<f t="shared" si="0" ref="B1:B2">6/A1')
        shared.writestr(name, xml.replace(b'<f>NEXT', b'<f t="shared" si="0">'))`);
    const set = (name, Sheet) => sh(heredoc(`set_cells.py shared.xlsx ${name}`, JSON.stringify({ Sheet })));
    await set('zero.xlsx', { B1: '=A1', C2: { formula: '1/0' } });
    expect(await refused('recalculate.py zero.xlsx')).toContain('Sheet!C2: #DIV/0!');
    expect(await read('zero.xlsx')).toBe('[Sheet: Sheet]\n1\t=A1\n2\t3\t#DIV/0!\n');
    await set('unknown.xlsx', { C1: { formula: 'IFERROR(NOSUCH(1),0)' } });
    expect(await refused('recalculate.py unknown.xlsx')).toContain('cannot compute NOSUCH');
    expect(await refused('set_cells.py shared.xlsx no.xlsx', { Sheet: { E1: 1 } })).toContain('merged');
  });
});

describe('docx', () => {
  const { sh, examples, read, refused } = desk('docx');
  beforeAll(async () => {
    await sh('magick -size 400x300 gradient:green-white photo.jpg');
    await examples();
  });

  test('a document is made, filled in and added to', async () => {
    expect(await read('plan-3.docx')).toMatch(
      /starts on 10 April\. See the drawings\n# Steps\n- Dig the beds\n- Add compost\n- Sow\n.*Seeds\t35\nHose\t20\n.*\[Header\]\nPrepared for Parks & Gardens\n/s,
    );
    expect(await sh('unzip -l plan-3.docx')).toContain('word/media/image1.jpg');
  });

  test('text replaced across runs keeps the look of each', async () => {
    const xml = await sh('unzip -p plan-2.docx word/document.xml');
    expect(xml).toMatch(
      /<w:r><w:t[^>]*>Work starts on <\/w:t><\/w:r><w:r><w:rPr><w:b\/><\/w:rPr><w:t[^>]*>10 April</,
    );
    expect(await refused('replace.py plan.docx no.docx', { Sow: 'Reap', Absent: 'x' })).toContain(
      "['Absent']",
    );
    expect(await sh('ls')).not.toContain('no.docx');
  });
});

describe('pptx', () => {
  const { sh, python, examples, read } = desk('pptx');
  beforeAll(async () => {
    await sh('magick -size 400x300 gradient:green-white photo.jpg');
    await examples();
  });

  test('a deck is made with notes, a picture, a table and a chart, and then edited', async () => {
    expect(await read('talk.pptx')).toMatch(/Plan & budget\n\[Notes\]\nThank everyone\..*Money.*Soil\t240/s);
    const edited = await read('talk-2028.pptx');
    expect(edited).toMatch(/in 2028.*\[Slide 2\]\nAgenda.*\[Slide 3\].*Seven hours.*Measured in May/s);
    expect(edited).not.toMatch(/Money|Six hours/);
    await sh('unzip -q talk-2028.pptx -d parts; cmp photo.jpg parts/ppt/media/image1.jpeg');
    expect(await sh('grep -rl Money parts || true')).toBe('');
    expect(await read('parts/ppt/embeddings/data1.xlsx')).toContain('\tTomatoes\tBeans\nJun\t2\t3\n');
  });

  test('sections follow the slides that are added, moved and removed', async () => {
    const sections = await python(`
from deck import Deck
from deck.markup import element, find
from deck.package import Package
package = Package('talk.pptx')
ids = lambda *numbers: ''.join(f'<sldId id="{n}"/>' for n in numbers)
parts = ''.join(f'<section><sldIdLst>{each}</sldIdLst></section>' for each in (ids(256, 257), ids(258, 259, 260)))
package.xml('ppt/presentation.xml').append(element(f'<p:extLst><p:ext>{parts}</p:ext></p:extLst>'))
package.save('sections.pptx')
deck = Deck('sections.pptx')
deck.add_slide('Blank')
deck.move(deck.slides[3], 1)
deck.remove(deck.slides[0])
deck.save('sections.pptx')
root = Package('sections.pptx').xml('ppt/presentation.xml')
for each in find(root, 'p:sldIdLst | //sldIdLst'):
    print(*find(each, '*/@id'))`);
    expect(sections).toBe('259 257 258 260 261\n259 257\n258 260 261');
  });

  test('what does not fit on its slide is reported, and nothing else', async () => {
    const warnings = await python(`
import sys
from deck import Deck, Table
sys.stderr = sys.stdout
deck = Deck('talk.pptx')
deck.add_slide('Title and Content', 'Long', ['A point'] * 14)
deck.add_slide('Title and Content', 'Tall', Table([['Row']] * 20))
deck.save('full.pptx')`);
    expect(warnings).toMatch(/^[^\n]*slides\[5\].*too long\.\n.*slides\[6\], Table runs off the slide\.$/);
  });
});

test('a tidying can be undone, and replaces nothing', async () => {
  const { sh, examples, put, read, refused } = desk('workspace-organizing');
  await put('inbox/scan 1.txt', 'Boiler');
  await put('inbox/copy.txt', 'Boiler');
  expect(await examples()).toMatch(/[0-9a-f]{64} +inbox\/copy.txt/);
  expect(await read('Documents/House/2027-03-14 Boiler invoice.txt')).toBe('Boiler');
  await sh('move.py moves.json --undo --apply');
  await put('clash.json', JSON.stringify({ 'inbox/copy.txt': 'inbox/scan 1.txt', 'moves.json': 'old.json' }));
  expect(await refused('move.py clash.json --apply')).toContain('scan 1.txt exists already');
  expect(await sh('ls inbox moves.json')).toBe('moves.json\n\ninbox:\ncopy.txt\nscan 1.txt');
});

test('the examples of skill-creator and berth run', async () => {
  expect(await desk('skill-creator').examples()).toBe('142 kWh\n');
  expect(await desk('berth').examples()).toMatch(/no pandoc.*openpyxl/s);
});

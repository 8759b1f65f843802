import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';

/** One grey pixel in JPEG 2000, as scanners use. */
const SCAN =
  'ff4fff5100290000000000010000000100000000000000000000000100000001000000000000000000010701' +
  '01ff52000c00000001000004040001ff5c00044040ff90000a00000000000f0001ff9300ffd9>';

/** Each page has a grey picture at its top left, and says which one it is. */
export function pdf(pages: number): string {
  const each = Array.from({ length: pages }, (_, at) => at);
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages}/MediaBox[0 0 595 842]/Kids[${each.map((at) => `${5 + 2 * at} 0 R`).join(' ')}]>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    `<</Subtype/Image/Width 1/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8/Filter[/ASCIIHexDecode/JPXDecode]/Length ${SCAN.length}>>stream\n${SCAN}\nendstream`,
    ...each.flatMap((at) => {
      const content = `BT /F 24 Tf 72 700 Td (Lease, sheet ${at + 1}.) Tj ET 60 0 0 60 0 782 cm /I Do`;
      return [
        `<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>/XObject<</I 4 0 R>>>>/Contents ${6 + 2 * at} 0 R>>`,
        `<</Length ${content.length}>>stream\n${content}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${file}${table}trailer<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${file.length}\n%%EOF`;
}

export function docx(text: string): Promise<Buffer> {
  const archive = new ZipFile();
  const relation = '<Relationship Id="r" Type="x/officeDocument" Target="word/document.xml"/>';
  archive.addBuffer(Buffer.from(`<Relationships>${relation}</Relationships>`), '_rels/.rels');
  archive.addBuffer(
    Buffer.from(`<document><body><p><r><t>${text}</t></r></p></body></document>`),
    'word/document.xml',
  );
  archive.end();
  return buffer(archive.outputStream);
}

/** One second of silence. */
export function wav(): Buffer {
  const head = '52494646641f000057415645666d74201000000001000100401f0000401f00000100080064617461401f0000';
  return Buffer.concat([Buffer.from(head, 'hex'), Buffer.alloc(8000, 128)]);
}

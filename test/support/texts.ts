import iconv from 'iconv-lite';

/** The ways in which people's programs save text. */
export const SAVED_AS = {
  'UTF-8': (text: string) => Buffer.from(text),
  'UTF-8 with a BOM': (text: string) => Buffer.from(`\ufeff${text}`),
  'UTF-16LE with a BOM': (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'UTF-16BE with a BOM': (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'UTF-16LE': (text: string) => Buffer.from(text, 'utf16le'),
  'UTF-16BE': (text: string) => Buffer.from(text, 'utf16le').swap16(),
  'Windows-1252': (text: string) => iconv.encode(text, 'windows-1252'),
};

export const ODD_NAMES = [
  '$(touch ran).txt',
  '`touch ran`',
  `it's "so".txt`,
  'two\nlines.txt',
  '--version',
  '报告 é.txt',
];

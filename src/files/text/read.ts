import { LIMITS } from '../../core/limits.ts';
import type { Computer } from '../../runtime/computer.ts';
import type { Files } from '../files.ts';
import { convert } from './convert.ts';
import { HEAD_BYTES, type TextFormat } from './format.ts';
import { type Kind, kindOf } from './kinds.ts';
import { type Page, type PageLimits, type Range, readPage } from './page.ts';
import { Reader, readerOf } from './reader.ts';

export interface Reading {
  path: string;
  size: number;
  kind: Kind;
  page?: Page;
  image?: { mimeType: string; bytes: Buffer; converted: boolean };
}

const MODELS_SEE = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const EXTRACTED: TextFormat = { charset: 'utf-8', bomBytes: 0, undecided: false, newline: '\n' };

/** A file as a model can take it: a page of its text, or a picture, or only what kind it is. */
export async function read(
  files: Files,
  computer: Computer,
  path: string,
  range: Range,
  limits?: PageLimits,
): Promise<Reading> {
  const file = await files.find(path);
  return files.read(file, async (opened) => {
    const { size } = opened.stat;
    const reader = readerOf(opened, files.signal);
    const kind = kindOf(file.path, await reader.peek(HEAD_BYTES), size <= HEAD_BYTES);
    const about = { path: file.path, size, kind };
    if (kind.is === 'text') return { ...about, page: await readPage(reader, kind.format, range, limits) };
    if (kind.is === 'binary') return about;
    if (MODELS_SEE.includes(kind.mimeType) && size <= LIMITS.imageBytes)
      return {
        ...about,
        image: { mimeType: kind.mimeType, bytes: await reader.peek(size), converted: false },
      };

    const output = new Reader(convert(computer, { path: file.path, kind, opened }, files.signal));
    try {
      if (kind.is !== 'image') return { ...about, page: await readPage(output, EXTRACTED, range, limits) };
      const bytes = await output.peek(LIMITS.imageBytes + 1);
      return { ...about, image: { mimeType: 'image/jpeg', bytes, converted: true } };
    } finally {
      // Once the page is full, the rest of a long document is never worked out.
      await output.close();
    }
  });
}

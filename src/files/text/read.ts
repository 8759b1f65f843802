import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Computer } from '../../runtime/computer.ts';
import type { Files } from '../files.ts';
import type { Intake } from '../media/intake.ts';
import { type Offer, type OfferSetting, offerPdf, offerRecording } from '../media/offer.ts';
import { recordingOf } from '../media/recordings.ts';
import { convert, type Source } from './convert.ts';
import { HEAD_BYTES, type TextFormat } from './format.ts';
import { type Kind, kindOf } from './kinds.ts';
import { type Page, type PageLimits, type Range, readPage } from './page.ts';
import { Reader, readerOf } from './reader.ts';

export interface Reading extends Partial<Offer> {
  path: string;
  size: number;
  kind: Kind;
  page?: Page;
  image?: { mimeType: string; bytes: Buffer; converted: boolean };
}

const MODELS_SEE = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const EXTRACTED: TextFormat = { charset: 'utf-8', bomBytes: 0, undecided: false, newline: '\n' };

/** A file as a model can take it: a page of its text, or a picture, or only what kind it is. With an `intake`, more. */
export async function read(
  files: Files,
  computer: Computer,
  path: string,
  range: Range,
  { limits, intake }: { limits?: PageLimits; intake?: Intake } = {},
): Promise<Reading> {
  const file = await files.find(path);
  return files.read(file, async (opened) => {
    const { size } = opened.stat;
    const reader = readerOf(opened, files.signal);
    const start = await reader.peek(HEAD_BYTES);
    const kind = kindOf(file.path, start, size <= HEAD_BYTES);
    const about = { path: file.path, size, kind };
    if (kind.is === 'text') return { ...about, page: await readPage(reader, kind.format, range, limits) };
    const source = { path: file.path, kind, opened };
    const offer = intake && (await offerOf(source, start, { computer, intake, signal: files.signal }));
    if (kind.is === 'binary' || offer?.media) return { ...about, ...offer };
    if (kind.is === 'image' && offer) return { ...about, ...offer };
    if (MODELS_SEE.includes(kind.mimeType) && size <= LIMITS.imageBytes)
      return {
        ...about,
        image: { mimeType: kind.mimeType, bytes: await reader.peek(size), converted: false },
      };

    const output = new Reader(convert(computer, source, files.signal));
    try {
      if (kind.is !== 'image')
        return { ...about, ...offer, page: await readPage(output, EXTRACTED, range, limits) };
      const bytes = await output.peek(LIMITS.imageBytes + 1);
      return { ...about, image: { mimeType: 'image/jpeg', bytes, converted: true } };
    } catch (error) {
      if (!offer || !(error instanceof BerthError)) throw error;
      throw new BerthError(error.code, `${error.message} ${offer.note}`);
    } finally {
      // Once the page is full, the rest of a long document is never worked out.
      await output.close();
    }
  });
}

/** Undefined where the file is read as it would be for any caller. */
async function offerOf(source: Source, start: Buffer, setting: OfferSetting): Promise<Offer | undefined> {
  const { kind } = source;
  const { takes } = setting.intake;
  if (kind.is === 'pdf' && takes.includes('pdf')) return offerPdf(source, setting);
  if (kind.is === 'image' && !takes.includes('image'))
    return {
      note: 'You cannot see images. Use a program in the shell on it, such as tesseract for its text.',
    };
  const recording = kind.is === 'binary' && recordingOf(start, kind.mimeType);
  return recording ? offerRecording(source, recording, setting) : undefined;
}

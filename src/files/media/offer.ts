import { buffer } from 'node:stream/consumers';
import { BerthError, hasCode } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { quoted } from '../../namespace/paths.ts';
import type { Computer } from '../../runtime/computer.ts';
import { runOn, type Source } from '../text/convert.ts';
import { charge, excess, type Intake, type Media } from './intake.ts';
import { probePdf, probeRecording } from './probe.ts';
import { type Recording, SENT_AS_THEY_ARE } from './recordings.ts';

export interface Offer {
  media?: Media;
  /** What the model is told beside it, or in its place. */
  note: string;
}

export interface OfferSetting {
  computer: Computer;
  intake: Intake;
  signal: AbortSignal;
}

// Gemini's rates: a frame a second at 258 tokens, and the sound beside it.
const TOKENS_PER_SECOND = { audio: 32, video: 290 };

const SMALLER = {
  audio: 'Cut it into parts in the shell, as in ffmpeg -ss 0 -t 60 -i FILE part.mp3, and read one at a time.',
  video:
    'Make a short, small part in the shell, as in ffmpeg -ss 0 -t 30 -i FILE -vf scale=640:-2 part.mp4, and read that.',
};
const NOT_TAKEN = {
  audio: 'You cannot hear audio. Use a program in the shell on it.',
  video: 'You cannot watch video. In the shell, ffmpeg can save its frames as images, or its sound.',
};

/** A PDF itself, if it fits. With no `media`, its text must do. */
export async function offerPdf(source: Source, { computer, intake, signal }: OfferSetting): Promise<Offer> {
  const bytes = source.opened.stat.size;
  const instead = (why: string): Offer => ({
    note: `The PDF itself is not shown: ${why}. To see some pages, split it with pdfseparate, or make images with pdftoppm -png.`,
  });
  const tooLarge = excess({ bytes }, intake.left);
  if (tooLarge) return instead(tooLarge);
  const found = await probePdf(computer, source, signal).catch((error: unknown) => {
    if (!hasCode(error, 'invalid_input', 'too_large')) throw error;
  });
  if (!found) return instead('pdfinfo cannot read it');
  if (found.encrypted) return instead('it is encrypted, which providers refuse');

  const pages = found.pages ?? LIMITS.pdfPages;
  const tokens = pages * intake.pageTokens;
  const why = charge({ tokens, pages, bytes, files: 1 }, intake.left);
  if (why) return instead(found.pages ? why : `with no pdfinfo it counts as ${pages} pages, so ${why}`);
  const data = (await buffer(source.opened.read(0, bytes))).toString('base64');
  return {
    media: { kind: 'pdf', mime_type: 'application/pdf', data, tokens, pages },
    note: `${found.pages ? `Pages: ${pages}. ` : ''}For its text alone, call again with start_line: 1.`,
  };
}

/** Sound or film. It throws if the model takes the kind, but this one cannot be measured or does not fit. */
export async function offerRecording(
  source: Source,
  guess: Recording,
  setting: OfferSetting,
): Promise<Offer> {
  const { computer, intake, signal } = setting;
  if (!intake.takes.includes('audio') && !intake.takes.includes('video'))
    return { note: NOT_TAKEN[guess.kind] };
  const { seconds, video } = await probeRecording(computer, source, signal);
  const kind = video ? 'video' : 'audio';
  if (!intake.takes.includes(kind)) return { note: NOT_TAKEN[kind] };

  const length = `${Math.ceil(seconds)} seconds of ${kind}`;
  const tokens = Math.ceil(seconds) * TOKENS_PER_SECOND[kind];
  const { size } = source.opened.stat;
  function refuseFor(why: string | undefined): void {
    if (why)
      throw new BerthError('too_large', `${quoted(source.path)} is ${length}: ${why}. ${SMALLER[kind]}`);
  }
  refuseFor(excess({ tokens, bytes: video ? size : 0 }, intake.left));

  const asItIs = SENT_AS_THEY_ARE[kind].includes(guess.mimeType) && size <= intake.left.bytes;
  if (video && !asItIs)
    return { note: `It is ${length}, in a format that you do not take. Convert it: ffmpeg -i FILE copy.mp4` };
  const toMp3 = { script: 'media.py', args: ['mp3'], outputBytes: LIMITS.requestMediaBytes, signal };
  const bytes = await buffer(asItIs ? source.opened.read(0, size) : runOn(computer, source, toMp3));
  refuseFor(charge({ tokens, pages: 0, bytes: bytes.length, files: 1 }, intake.left));
  const mime_type = asItIs ? guess.mimeType : 'audio/mpeg';
  return { media: { kind, mime_type, data: bytes.toString('base64'), tokens }, note: `It is ${length}.` };
}

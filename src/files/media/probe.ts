import { text } from 'node:stream/consumers';
import { z } from 'zod';
import type { Computer } from '../../runtime/computer.ts';
import { runOn, type Source } from '../text/convert.ts';

const REPORT_BYTES = 1000;

/** `pages` is null if the computer has no pdfinfo. */
const pdfSchema = z.object({ pages: z.int().min(1).nullable(), encrypted: z.boolean() });
const recordingSchema = z.object({ seconds: z.number().positive(), video: z.boolean() });

export function probePdf(computer: Computer, source: Source, signal: AbortSignal) {
  return probe(pdfSchema, 'pdf', computer, source, signal);
}

export function probeRecording(computer: Computer, source: Source, signal: AbortSignal) {
  return probe(recordingSchema, 'recording', computer, source, signal);
}

/** runtime-image/guest/media.py does the work. */
async function probe<Report>(
  schema: z.ZodType<Report>,
  task: string,
  computer: Computer,
  source: Source,
  signal: AbortSignal,
): Promise<Report> {
  const program = { script: 'media.py', args: [task], outputBytes: REPORT_BYTES, signal };
  return schema.parse(JSON.parse(await text(runOn(computer, source, program))));
}

import { BerthError, hasCode } from '../../core/errors.ts';
import { existing } from '../../files/files.ts';
import type { Intake, Media } from '../../files/media/intake.ts';
import { HEAD_BYTES } from '../../files/text/format.ts';
import { kindOf } from '../../files/text/kinds.ts';
import { readerOf } from '../../files/text/reader.ts';
import { type Attachment, attachmentOf } from '../../files/uploads.ts';
import { normalise } from '../../namespace/paths.ts';
import type { Origin } from '../../policy/origin.ts';
import type { Principal } from '../../policy/principal.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import type { Placement } from '../../tools/placement.ts';
import { mediaOf } from '../results.ts';
import { attributes } from './tag.ts';

export interface Attached {
  attachment: Attachment;
  wording: string;
  media: Media[];
}

export interface AttachmentParts {
  pipeline: Pipeline;
  placement: Placement;
}

/** The file is looked at as the agent would, so that an attachment is no way round a rule or a sandbox. */
export interface Caller {
  principal: Principal;
  origin: Origin;
  signal: AbortSignal;
}

export async function attach(
  { path, name }: { path: string; name?: string },
  intake: Intake,
  caller: Caller,
  parts: AttachmentParts,
): Promise<Attached> {
  const { attachment, isImage } = await inspect(path, name, caller, parts);
  const { mime_type: type, size } = attachment;
  const tag = `<attachment ${attributes({ name: attachment.name, path: normalise(attachment.path), type, size })} />`;
  if (!isImage || !intake.takes.includes('image')) return { attachment, wording: tag, media: [] };

  const { principal, origin, signal } = caller;
  const input = { path: attachment.path };
  const media = await parts.pipeline
    .call(principal, 'read_file', input, { origin, signal, intake })
    .then(mediaOf, (error: unknown) => {
      // The message is still worth sending, and read_file will give the model the reason.
      if (!(error instanceof BerthError) || signal.aborted) throw error;
      return [];
    });
  const wording = media.length > 0 ? tag : `${tag}\n[This image is not shown here. Try read_file.]`;
  return { attachment, wording, media };
}

async function inspect(
  path: string,
  name: string | undefined,
  { principal, origin, signal }: Caller,
  { pipeline, placement }: AttachmentParts,
): Promise<{ attachment: Attachment; isImage: boolean }> {
  const like = { tool: 'read_file', arguments: { path }, origin, signal } as const;
  try {
    return await pipeline.within(principal, like, async ({ files }) => {
      const file = existing(await files.locate(path));
      const attachment = attachmentOf(file, name);
      // Where a rule asks first, it asks when the model reads the file.
      if (!files.mayRead(file.path) || !files.mayRead(normalise(path))) return { attachment, isImage: false };
      const start = await files.read(file, (opened) => readerOf(opened, files.signal).peek(HEAD_BYTES));
      return { attachment, isImage: kindOf(file.path, start, attachment.size <= HEAD_BYTES).is === 'image' };
    });
  } catch (error) {
    if (!hasCode(error, 'not_found') || !placement.choose(origin, 'read_file')) throw error;
    const advice =
      'This agent works in a sandbox, and sees only the files there. Paste the text, or use another agent.';
    throw new BerthError('not_found', `${error.message} ${advice}`);
  }
}

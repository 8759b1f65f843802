import { z } from 'zod';
import type { Charset } from '../core/encoding.ts';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { charge, IMAGE_TOKENS, type Intake } from '../files/media/intake.ts';
import { numbered } from '../files/text/lines.ts';
import type { Page } from '../files/text/page.ts';
import { type Reading, read } from '../files/text/read.ts';
import { quoted, shown } from '../namespace/paths.ts';
import { pathArgument } from './arguments.ts';
import { defineTool, type ToolResult } from './tool.ts';

export interface ReadData {
  path: string;
  kind: Reading['kind']['is'];
  size: number;
  /** With its own line endings, and no line numbers or byte-order mark. Empty for an image or a binary. */
  content: string;
  /** A limit ended the page before the range or the file did. */
  truncated: boolean;
  encoding?: Charset;
  mime_type?: string;
  /** `start_line` and `skip_bytes` for what follows. */
  next_line?: number;
  next_skip_bytes?: number;
  /** Once the end has been seen. */
  total_lines?: number;
}

export const readFile = defineTool({
  name: 'read_file',
  description:
    `Read a file: text as numbered lines, up to ${LIMITS.pageLines} lines or ${LIMITS.pageBytes / 1000} KB at a ` +
    'time. The numbers are not part of the file. It also shows images, and reads PDF, Word, Excel, PowerPoint ' +
    'and OpenDocument files as text. In the built-in chat, a model that takes PDF, audio or video gets those too.',
  needs: 'namespace.read',
  usesPaths: true,
  input: z
    .strictObject({
      path: pathArgument,
      start_line: z
        .int()
        .min(1, 'lines count from 1')
        .optional()
        .describe('The first line to read. Default: 1.'),
      end_line: z.int().min(1, 'lines count from 1').optional().describe('The last line to read.'),
      skip_bytes: z
        .int()
        .min(0)
        .optional()
        .describe('To go on within a very long line, as the page before says.'),
    })
    .refine(({ start_line = 1, end_line = Infinity }) => start_line <= end_line, {
      path: ['end_line'],
      message: 'must not be before start_line',
    }),

  async run(input, { files, computer, pageLimits, intake }): Promise<ToolResult<ReadData>> {
    const { start_line: line = 1, end_line: endLine, skip_bytes: skipBytes = 0 } = input;
    const wantsLines = (input.start_line ?? endLine ?? input.skip_bytes) !== undefined;
    const { path, size, kind, page, image, media, note } = await read(
      files,
      computer,
      input.path,
      { line, endLine, skipBytes },
      { limits: pageLimits, intake: intake && wantsLines ? withoutPdf(intake) : intake },
    );
    const data: ReadData = {
      path: shown(path),
      kind: kind.is,
      size,
      content: page?.content ?? '',
      truncated: page?.truncated ?? false,
      encoding: kind.is === 'text' ? page?.charset : undefined,
      mime_type: kind.is === 'text' ? undefined : kind.mimeType,
      next_line: page?.next?.line,
      next_skip_bytes: page?.next?.skipBytes || undefined,
      total_lines: page?.totalLines,
    };
    if (kind.is === 'text' || page) {
      const lines = numbered(data.content, line, kind.is === 'text' ? kind.format.newline : '\n');
      return {
        text: [note && `[${note}]`, lines, page && footnote(page, line)].filter(Boolean).join('\n'),
        data,
      };
    }
    const about = `${quoted(path)} is ${kind.name} of ${size} bytes.`;
    if (note) return { text: `${about} ${note}`, data, media: media && [media] };
    if (!image) return { text: `${about} ${kind.advice ?? 'Use a program in the shell on it.'}`, data };
    const why =
      intake && charge({ tokens: IMAGE_TOKENS, pages: 0, bytes: image.bytes.length, files: 1 }, intake.left);
    if (why) throw new BerthError('too_large', `${about} It is not shown: ${why}. Read it in a later step.`);
    return {
      text: image.converted ? `${about} It is shown as a JPEG, made smaller if it was large.` : about,
      data,
      images: [{ mime_type: image.mimeType, data: image.bytes.toString('base64') }],
    };
  },
});

function withoutPdf(intake: Intake): Intake {
  return { ...intake, takes: intake.takes.filter((kind) => kind !== 'pdf') };
}

function footnote({ content, next, totalLines }: Page, line: number): string | undefined {
  if (next?.skipBytes)
    return `[Line ${line} goes on. Call again with start_line: ${line}, skip_bytes: ${next.skipBytes}]`;
  if (next) return `[There is more. Call again with start_line: ${next.line}]`;
  if (content) return undefined;
  return totalLines
    ? `[There is nothing here: the file ends with line ${totalLines}.]`
    : '[The file is empty.]';
}

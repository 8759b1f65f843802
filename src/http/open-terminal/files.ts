import type { ServerResponse } from 'node:http';
import { z } from 'zod';
import { BerthError, hasCode } from '../../core/errors.ts';
import { LIMITS, MIB } from '../../core/limits.ts';
import { edit } from '../../files/text/change.ts';
import { route } from '../route.ts';
import { count, flag, optional, path } from './arguments.ts';
import { BASE } from './base.ts';
import type { Chat, ChatOf } from './chat.ts';
import { listFolder } from './listing.ts';
import type { Operation } from './operation.ts';

const filePath = path.describe('Absolute, or relative to the working directory.');
const lines = {
  start_line: optional(count(1), 'The first line, counting from 1.'),
  end_line: optional(count(1), 'The last line.'),
};
const readQuery = z.object({ path: filePath, ...lines });
const replacement = z.object({
  target: z.string().min(1).describe('The old text, exactly as it is in the file.'),
  replacement: z.string().describe('The new text.'),
  ...lines,
  allow_multiple: optional(flag, 'Replace it wherever it occurs. Otherwise it must occur just once.'),
});

const WHOLE = { pageLines: Infinity, pageBytes: LIMITS.wholeReadBytes };

export function fileOperations(chatOf: ChatOf): Operation[] {
  return [
    {
      id: 'list_files',
      description: 'List what is in a folder.',
      like: 'list_files',
      route: route({
        method: 'GET',
        path: `${BASE}/files/list`,
        needs: 'namespace.read',
        query: z.object({ directory: optional(z.string(), 'Default: the working directory.') }),
        handle(request) {
          const chat = chatOf(request);
          const dir = chat.resolve(request.query.directory ?? '.');
          return chat.like('list_files', ({ files }) => listFolder(files, dir), 'counted');
        },
      }),
    },
    {
      id: 'read_file',
      description:
        'Read a text file, or look at an image. PDF and Office files are read as text. For a long file give a range of lines.',
      like: 'read_file',
      route: route({
        method: 'GET',
        path: `${BASE}/files/read`,
        needs: 'namespace.read',
        query: readQuery,
        handle: (request) => read(chatOf(request), request.query, request.outgoing),
      }),
    },
    {
      id: 'write_file',
      description: 'Write a whole file, making its folders. To change part of one, use replace_file_content.',
      like: 'write_file',
      route: route({
        method: 'POST',
        path: `${BASE}/files/write`,
        needs: 'namespace.write',
        body: z.object({ path: filePath, content: z.string() }),
        bodyBytes: () => LIMITS.contentBodyBytes,
        async handle(request) {
          const chat = chatOf(request);
          const path = chat.resolveFile(request.body.path);
          const { data } = await chat.call('write_file', { path, content: request.body.content });
          return { path, size: data.size };
        },
      }),
    },
    {
      id: 'replace_file_content',
      description:
        'Replace exact pieces of a text file, in order. If one fails, nothing is changed. The file keeps its encoding and line endings.',
      like: 'edit_file',
      route: route({
        method: 'POST',
        path: `${BASE}/files/replace`,
        needs: 'namespace.write',
        body: z.object({ path: filePath, replacements: z.array(replacement).min(1).max(LIMITS.editsAtOnce) }),
        bodyBytes: () => LIMITS.contentBodyBytes,
        handle: (request) => replace(chatOf(request), request.body.path, request.body.replacements),
      }),
    },
    {
      id: 'display_file',
      description:
        "Open a file in the user's viewer. Do this for each file that you make for them. It does not give you the content.",
      like: 'read_file',
      route: route({
        method: 'GET',
        path: `${BASE}/files/display`,
        needs: 'namespace.read',
        query: z.object({ path: filePath }),
        async handle(request) {
          const chat = chatOf(request);
          const path = chat.resolve(request.query.path);
          try {
            const { stat } = await chat.like('read_file', ({ files }) => files.find(path), 'counted');
            return { path, exists: stat.type === 'file' };
          } catch (error) {
            if (hasCode(error, 'not_found')) return { path, exists: false };
            throw error;
          }
        },
      }),
    },
  ];
}

/** With no range it is all or nothing: the sidebar's editor reads this way, and saves what it got. */
async function read(
  chat: Chat,
  query: z.output<typeof readQuery>,
  outgoing: ServerResponse,
): Promise<object | undefined> {
  const path = chat.resolve(query.path);
  const whole = query.start_line === undefined && query.end_line === undefined;
  const { data, text, images } = await chat.call(
    'read_file',
    { ...query, path },
    whole ? { pageLimits: WHOLE } : {},
  );
  const [image] = images ?? [];
  if (image) {
    outgoing.writeHead(200, { 'content-type': image.mime_type }).end(Buffer.from(image.data, 'base64'));
    return undefined;
  }
  if (data.kind === 'binary') throw new BerthError('unsupported_type', text);
  if (whole && data.truncated) {
    throw new BerthError(
      'too_large',
      `This is over ${LIMITS.wholeReadBytes / MIB} MiB of text. Give start_line and end_line, or download it.`,
    );
  }
  const rest = data.next_skip_bytes
    ? `Line ${data.next_line} is too long to show. Use cut or head -c in the shell.`
    : `There is more. Call again with start_line ${data.next_line}.`;
  const cut = data.truncated && { truncated: true, notices: [rest] };
  return { path, total_lines: data.total_lines ?? null, content: data.content, ...cut };
}

async function replace(chat: Chat, given: string, pieces: z.output<typeof replacement>[]): Promise<object> {
  const path = chat.resolveFile(given);
  const edits = pieces.map((piece) => ({
    old: piece.target,
    new: piece.replacement,
    all: piece.allow_multiple ?? false,
    lines: { first: piece.start_line ?? 1, last: piece.end_line ?? Infinity },
  }));
  try {
    const { size } = await chat.like('edit_file', ({ files }) => edit(files, path, edits), 'counted');
    return { path, size };
  } catch (error) {
    if (!hasCode(error, 'invalid_input') || !error.message.startsWith('old ')) throw error;
    const reworded = error.message.replace('old', 'target').replace('replace_all', 'allow_multiple');
    const narrowed = pieces.some((piece) => piece.start_line ?? piece.end_line);
    const note = narrowed ? '\nOnly the lines from start_line to end_line count.' : '';
    throw new BerthError(error.code, reworded.replace(/grep_files\.$/, 'grep_search.') + note);
  }
}

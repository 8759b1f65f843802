import { isAscii } from 'node:buffer';
import { byteCharset, type Charset, decode, unitBytes, wholeCharacters } from '../../core/encoding.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS, MIB } from '../../core/limits.ts';
import { quoted } from '../../namespace/paths.ts';
import type { OpenFile } from '../backend.ts';
import type { Files } from '../files.ts';
import { encodeArgument, HEAD_BYTES, type TextFormat } from './format.ts';
import { kindOf } from './kinds.ts';
import { Reader, readerOf } from './reader.ts';
import type { Edit, Replaced } from './replace.ts';
import { replaceAside } from './replace-aside.ts';

interface Changed {
  path: string;
  size: number;
}

/** Several edits are made in order, and all or none. What is told of the result is about the last. */
export async function edit(
  files: Files,
  path: string,
  requests: Edit[],
): Promise<Changed & Omit<Replaced, 'bytes'>> {
  const file = await files.locateFile(path);
  return files.change([file], async () => {
    const { bytes, version } = await files.read(file, async (opened) => {
      if (opened.stat.size > LIMITS.wholeTextBytes) {
        throw new BerthError(
          'too_large',
          `${quoted(file.path)} is over ${LIMITS.wholeTextBytes / MIB} MiB. Use sed or a script in the shell.`,
        );
      }
      return { bytes: await readerOf(opened, files.signal).peek(Infinity), version: opened.stat.version };
    });
    const format = textFormat(file.path, bytes, true);
    const { bytes: edited, ...told } = await replaceAside(bytes, format, requests, files.signal);
    // The lock holds off the other tools, but not the shell.
    const { size } = await file.backend.write(file.segments, [edited], { expect: version });
    return { path: file.path, size, ...told };
  });
}

/** `continuesLine` is true if the content ran on from a last line that had no ending. */
export async function append(
  files: Files,
  path: string,
  content: string,
): Promise<Changed & { created: boolean; continuesLine: boolean }> {
  const file = await files.locateFile(path);
  return files.change([file], async () => {
    const { bytes, midLine } = file.stat
      ? await files.read(file, (opened) => inStyleOf(opened, file.path, content, files.signal))
      : { bytes: encodeArgument('content', content, 'utf-8'), midLine: false };
    const { size } = await file.backend.append(file.segments, bytes);
    return { path: file.path, size, created: !file.stat, continuesLine: midLine && /^[^\r\n]/.test(content) };
  });
}

function textFormat(path: string, start: Buffer, isWholeFile: boolean): TextFormat {
  const kind = kindOf(path, start, isWholeFile);
  if (kind.is === 'text') return kind.format;
  throw new BerthError(
    'invalid_input',
    `${quoted(path)} is ${kind.name}, which this tool would damage. Change it with a program in the shell.`,
  );
}

/** Content in a file's own charset, and with its line endings if it has just one kind. */
async function inStyleOf(
  opened: OpenFile,
  path: string,
  content: string,
  signal: AbortSignal,
): Promise<{ bytes: Buffer; midLine: boolean }> {
  const reader = readerOf(opened, signal);
  const head = await reader.peek(HEAD_BYTES);
  const format = textFormat(path, head, opened.stat.size <= HEAD_BYTES);
  const start = decode(head, format.charset);
  const ending = start.includes('\r\n') && !/(?<!\r)\n/.test(start) ? '\r\n' : format.newline;
  const text = ending === '\n' ? content : content.replace(/\r?\n/g, ending);
  const matters = format.undecided && /\P{ASCII}/u.test(text);
  const charset = matters ? await laterCharset(reader) : format.charset;
  const bytes = encodeArgument('content', head.length > 0 ? text.replace(/^\ufeff/, '') : text, charset);
  return { bytes, midLine: await endsMidLine(opened, format) };
}

async function endsMidLine(opened: OpenFile, { charset, bomBytes, newline }: TextFormat): Promise<boolean> {
  const { size } = opened.stat;
  const last = size - unitBytes(charset);
  return (
    last >= bomBytes && decode(await new Reader(opened.read(last, size)).peek(Infinity), charset) !== newline
  );
}

/** By the first part that is not plain ASCII. */
async function laterCharset(reader: Reader): Promise<Charset> {
  for (let passed = 0; passed < LIMITS.wholeTextBytes; passed += HEAD_BYTES) {
    const ahead = await reader.peek(2 * HEAD_BYTES);
    if (ahead.length === 0) break;
    if (!isAscii(ahead.subarray(0, HEAD_BYTES)))
      return byteCharset(
        ahead.length < 2 * HEAD_BYTES ? ahead : ahead.subarray(0, wholeCharacters(ahead, 'utf-8')),
      );
    reader.skip(HEAD_BYTES);
  }
  return 'utf-8';
}

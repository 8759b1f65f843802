import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import contentDisposition from 'content-disposition';
import mime from 'mime';
import parseRange from 'range-parser';
import { BerthError } from '../core/errors.ts';
import type { OpenFile } from '../files/backend.ts';

export function etagOf(version: string): string {
  return `"${version}"`;
}

/** True if an If-Match or If-None-Match header names this version. */
export function namesVersion(header: string, version: string): boolean {
  return header.split(',').some((tag) => ['*', etagOf(version)].includes(tag.trim().replace(/^W\//, '')));
}

/** A user's file must never run as a page of Berth's origin. */
export function attachmentHeaders(name: string): Record<string, string> {
  const safe = name.replace(/\p{Surrogate}/gu, '_').replaceAll('\\', '_');
  return {
    'content-type': mime.getType(name) ?? 'application/octet-stream',
    'content-disposition': contentDisposition(safe, { fallback: safe.replace(/[^ -~]/gu, '_') }),
    'content-security-policy': 'sandbox',
    'x-content-type-options': 'nosniff',
    'cache-control': 'private, no-cache',
  };
}

export async function sendFile(
  file: OpenFile,
  name: string,
  {
    incoming,
    outgoing,
    signal,
  }: { incoming: IncomingMessage; outgoing: ServerResponse; signal: AbortSignal },
  headers: Record<string, string> = {},
): Promise<void> {
  const { size, version, modifiedMs } = file.stat;
  const { range, 'if-range': ifRange, 'if-match': ifMatch, 'if-none-match': ifNoneMatch } = incoming.headers;
  if (ifMatch !== undefined && !namesVersion(ifMatch, version)) {
    throw new BerthError('precondition_failed', 'The file has changed since that ETag was given.');
  }
  const validators = { etag: etagOf(version), 'last-modified': new Date(modifiedMs).toUTCString() };
  if (ifNoneMatch !== undefined && namesVersion(ifNoneMatch, version)) {
    outgoing.writeHead(304, validators).end();
    return;
  }

  const stillApplies = ifRange === undefined || Object.values(validators).includes(String(ifRange));
  const ranges =
    range?.startsWith('bytes=') && stillApplies ? parseRange(size, range, { combine: true }) : undefined;
  if (ranges === -1) {
    outgoing.setHeader('content-range', `bytes */${size}`);
    throw new BerthError('range_not_satisfiable', `The file has ${size} bytes.`);
  }
  // A request for several ranges may be answered with the whole.
  const part = Array.isArray(ranges) && ranges.length === 1 ? ranges[0] : undefined;
  const [start, end] = part ? [part.start, part.end + 1] : [0, size];
  outgoing.writeHead(part ? 206 : 200, {
    ...attachmentHeaders(name),
    ...headers,
    ...validators,
    ...(part && { 'content-range': `bytes ${part.start}-${part.end}/${size}` }),
    'accept-ranges': 'bytes',
    'content-length': end - start,
  });
  if (incoming.method === 'HEAD') outgoing.end();
  else await pipeline(exactly(file.read(start, end), end - start), outgoing, { signal });
}

/** A file that shrinks meanwhile must break the connection, or its reader would wait for the rest. */
async function* exactly(pieces: AsyncIterable<Buffer>, length: number): AsyncGenerator<Buffer> {
  let sent = 0;
  for await (const piece of pieces) {
    sent += piece.length;
    yield piece;
  }
  if (sent < length) throw new BerthError('conflict', 'The file shrank while it was being sent.');
}

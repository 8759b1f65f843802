import { isIP, type LookupFunction } from 'node:net';
import { pipeline, type Readable, type Transform } from 'node:stream';
import type { SecureContext } from 'node:tls';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { VERSION } from '../../core/package.ts';

export interface Download {
  url: URL;
  status: number;
  contentType: string;
  bytes: Buffer;
  /** There was more than the limit. */
  cut: boolean;
}

interface Way {
  /** Checks an address, and gives the only IP addresses that may be dialled for it. */
  resolve(url: URL): Promise<string[]>;
  /** Throws if a body of this type is not worth reading. */
  checkType(contentType: string): void;
  trust: SecureContext | undefined;
  signal: AbortSignal;
}

const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = {
  'user-agent': `Mozilla/5.0 (compatible; Berth/${VERSION})`,
  accept: 'text/markdown, text/html;q=0.9, text/*;q=0.8, application/json;q=0.8, */*;q=0.1',
  'accept-encoding': 'gzip, br',
};
// As browsers do, these forgive a missing trailer. A connection that breaks is still an error.
const unzip = (): Transform => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const DECODERS = new Map([
  ['gzip', unzip],
  ['x-gzip', unzip],
  ['deflate', unzip],
  ['br', () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);

/** GETs an address. Each hop is checked, and has a connection of its own to the addresses that were checked. */
export async function download(start: URL, way: Way): Promise<Download> {
  const { signal } = way;
  let url = start;
  for (let hop = 0; hop <= LIMITS.fetchRedirects; hop++) {
    const lookup = pinnedTo(await way.resolve(url));
    const { Client } = await import('undici');
    const client = new Client(url.origin, {
      autoSelectFamily: true,
      connect: { lookup, secureContext: way.trust, signal },
    });
    try {
      const path = url.pathname + url.search;
      const { statusCode, headers, body } = await client.request({
        method: 'GET',
        path,
        headers: HEADERS,
        signal,
      });
      // Closing the client fails a body that was not read to its end.
      body.on('error', () => undefined);
      const header = (name: string): string => [headers[name]].flat()[0] ?? '';
      if (REDIRECTS.includes(statusCode) && header('location')) {
        url = nextAddress(header('location'), url);
        continue;
      }
      const contentType = header('content-type');
      way.checkType(contentType);
      return {
        url,
        status: statusCode,
        contentType,
        ...(await read(decoded(body, header('content-encoding')))),
      };
    } finally {
      await client.destroy();
    }
  }
  throw new BerthError(
    'source_unavailable',
    `That address redirects more than ${LIMITS.fetchRedirects} times.`,
  );
}

function pinnedTo(addresses: string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_name, _options, answer) => process.nextTick(answer, null, all);
}

function nextAddress(location: string, from: URL): URL {
  const next = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (next?.protocol === 'http:' || next?.protocol === 'https:') return next;
  throw new BerthError('source_unavailable', 'That address redirects to one that is neither http nor https.');
}

function decoded(body: Readable, encoding: string): Readable {
  const decoder = DECODERS.get(encoding.trim().toLowerCase());
  // The reader of the last stream meets any failure.
  return decoder ? pipeline(body, decoder(), () => undefined) : body;
}

async function read(body: Readable): Promise<Pick<Download, 'bytes' | 'cut'>> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of body as AsyncIterable<Buffer>) {
    pieces.push(piece);
    size += piece.length;
    if (size > LIMITS.fetchBytes) break;
  }
  return { bytes: Buffer.concat(pieces, Math.min(size, LIMITS.fetchBytes)), cut: size > LIMITS.fetchBytes };
}

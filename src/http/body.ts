import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { BerthError, explain } from '../core/errors.ts';
import { KIB, LIMITS, MIB } from '../core/limits.ts';
import { checkShape } from './json-shape.ts';

/** Reads JSON whatever the Content-Type says, because `curl -d` names another. No body counts as `{}`. */
export async function readJson(incoming: IncomingMessage, maxBytes: number): Promise<unknown> {
  const bytes = await readAll(incoming, maxBytes);
  if (bytes.length === 0) return {};
  if (!isUtf8(bytes)) throw new BerthError('invalid_input', 'The body must be JSON in UTF-8.');
  checkShape(bytes);
  try {
    return JSON.parse(bytes.toString().replace(/^\ufeff/, ''));
  } catch (error) {
    throw new BerthError('invalid_input', `The body is not valid JSON: ${explain(error).slice(0, 200)}`);
  }
}

function readAll(incoming: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = (): void =>
      reject(
        new BerthError(
          'too_large',
          maxBytes < MIB
            ? `The body is over ${maxBytes / KIB} KiB.`
            : `The body is over ${maxBytes / MIB} MiB. Send large content as a file upload.`,
        ),
      );
    if (Number(incoming.headers['content-length']) > maxBytes) return refuse();
    const silence = setTimeout(() => incoming.destroy(), LIMITS.uploadSilenceSeconds * 1000);
    incoming.once('close', () => {
      clearTimeout(silence);
      if (!incoming.complete) reject(new BerthError('cancelled', 'The request was cut short.'));
    });
    const pieces: Buffer[] = [];
    let size = 0;
    incoming.on('data', (piece: Buffer) => {
      silence.refresh();
      size += piece.length;
      if (size <= maxBytes) pieces.push(piece);
      else if (size - piece.length <= maxBytes) refuse();
    });
    incoming.on('end', () => resolve(Buffer.concat(pieces)));
  });
}

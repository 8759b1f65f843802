import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import busboy, { type Busboy } from 'busboy';
import { BerthError } from '../../core/errors.ts';
import { receive } from '../upload.ts';

const NOT_A_FORM = 'Send a whole multipart form, with the file in its field "file". Nothing was changed.';

/** Streams the field `file` of a form to `save`. Its bytes end only if the form is whole; otherwise they throw. */
export async function withFormFile<T>(
  incoming: IncomingMessage,
  signal: AbortSignal,
  save: (name: string, bytes: AsyncIterable<Buffer>) => Promise<T>,
): Promise<T> {
  const form = parserFor(incoming);
  const found = new Promise<{ name?: string; stream: Readable }>((resolve) => {
    let taken = false;
    form.on('file', (field, stream, { filename }) => {
      // The form as a whole reports it.
      stream.on('error', () => undefined);
      if (taken || field !== 'file') stream.resume();
      else resolve({ name: filename, stream });
      taken ||= field === 'file';
    });
  });
  const parsed = pipeline(Readable.from(receive(incoming, signal), { objectMode: false }), form).catch(
    refuse,
  );
  try {
    const file = await Promise.race([found, parsed]);
    if (!file?.name) return refuse();
    return await save(file.name, whole(file.stream, parsed));
  } finally {
    form.destroy();
  }
}

function parserFor({ headers }: IncomingMessage): Busboy {
  try {
    return busboy({ headers, defParamCharset: 'utf8', limits: { fields: 0 } });
  } catch (error) {
    return refuse(error);
  }
}

async function* whole(stream: Readable, parsed: Promise<unknown>): AsyncGenerator<Buffer> {
  try {
    yield* stream;
  } catch (error) {
    refuse(error);
  }
  await parsed;
}

function refuse(cause?: unknown): never {
  throw cause instanceof BerthError ? cause : new BerthError('invalid_input', NOT_A_FORM);
}

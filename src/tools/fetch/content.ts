import { byteCharset, decode, detectEncoding, wholeCharacters } from '../../core/encoding.ts';
import { BerthError } from '../../core/errors.ts';

const TEXTUAL = /^text\/|[/+](json|xml|yaml|toml|javascript|ecmascript|x-ndjson|x-yaml|x-sh|sql)$/;
// Servers give these to whatever they do not know, so the bytes decide.
const UNTYPED = ['', 'application/octet-stream'];
const HEAD_BYTES = 4096;

/** Empty unless it is well formed, since it is shown outside the untrusted part of a reply. */
export function mediaType(contentType: string): string {
  return /^\s*([a-z]{1,20}\/[\w.+-]{1,80})\s*(?:[;,]|$)/.exec(contentType.toLowerCase())?.[1] ?? '';
}

export function requireText(contentType: string): void {
  const type = mediaType(contentType);
  if (!TEXTUAL.test(type) && !UNTYPED.includes(type)) throw notText(type);
}

/** In a browser's order: a byte order mark, the header, the page's own declaration, and last a guess. */
export function decodeBody(bytes: Buffer, contentType: string): { text: string; isHtml: boolean } {
  const type = mediaType(contentType);
  const head = bytes.toString('latin1', 0, HEAD_BYTES);
  const isHtml = type ? /html/.test(type) : /^\W*(<!doctype html|<html)/i.test(head);
  // The last character is left out of the guess, since the size limit may have cut it.
  const whole = bytes.subarray(
    0,
    Math.max(wholeCharacters(bytes, 'utf-8'), Math.min(bytes.length, HEAD_BYTES)),
  );
  const detected = detectEncoding(whole, true);
  if (!detected && UNTYPED.includes(type)) throw notText(type);
  if (detected?.bomBytes)
    return { text: decode(bytes.subarray(detected.bomBytes), detected.charset), isHtml };

  const inPage = isHtml
    ? /<meta\s[^>]*?charset\s*=\s*["']?([\w:.-]+)/i.exec(head)
    : /^<\?xml[^>]*encoding=["']([\w.-]+)/.exec(head);
  const charset =
    known(/charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1]) ??
    // A declaration that could be read as ASCII is not in UTF-16.
    known(inPage?.[1]?.replace(/^utf-16.*/i, 'utf-8')) ??
    detected?.charset ??
    byteCharset(whole);
  return {
    text: charset === 'windows-1252' ? decode(bytes, charset) : new TextDecoder(charset).decode(bytes),
    isHtml,
  };
}

/** The standard name of a charset. On the web, Latin-1 and ASCII mean Windows-1252. */
function known(label: string | undefined): string | undefined {
  try {
    return label && new TextDecoder(label).encoding;
  } catch {
    return undefined;
  }
}

function notText(type: string): BerthError {
  return new BerthError(
    'invalid_input',
    `That address gives ${type || 'binary data'}, which is not text. Download it with curl; read_file reads PDFs, ` +
      'office documents and images.',
  );
}

import { buffer } from 'node:stream/consumers';
import { decodeFile } from '../core/encoding.ts';
import { BerthError } from '../core/errors.ts';
import { LIMITS, MIB } from '../core/limits.ts';
import type { OpenFile } from '../files/backend.ts';

// No scripts: a policy cannot keep one from reaching another host, by WebRTC for one.
const POLICY = [
  'sandbox',
  "default-src 'none'",
  "style-src 'unsafe-inline'",
  'img-src data:',
  'font-src data:',
  'media-src data:',
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'self'",
].join('; ');

export const FRAME_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': POLICY,
  'referrer-policy': 'no-referrer',
  'x-dns-prefetch-control': 'off',
};

const FITTED = 'position:fixed;inset:0;margin:auto;max-width:100%;max-height:100%';
/** An address, an animation (which can set one), or a frame. */
const LEADS_AWAY =
  /href(?=\s*=)(?!=["']?(?:#|data:))|attributename(?=\s*=)|<(?:i?frame|fencedframe|object|embed)/gi;
const WORD_JOINER = '\u2060';

/** An HTML or SVG file as a page that runs nothing and loads nothing. It needs FRAME_HEADERS. */
export async function framed(file: OpenFile, name: string): Promise<string> {
  if (!/\.(html?|svg)$/i.test(name))
    throw new BerthError('invalid_input', 'Only an .html, .htm or .svg file can be framed. Download it.');
  if (file.stat.size > LIMITS.wholeTextBytes)
    throw new BerthError('too_large', `The file is over ${LIMITS.wholeTextBytes / MIB} MiB. Download it.`);
  const bytes = await buffer(file.read(0, file.stat.size));
  if (/\.svg$/i.test(name))
    return `<!doctype html><img alt="" style="${FITTED}" src="data:image/svg+xml;base64,${bytes.toString('base64')}">`;
  const html = decodeFile(bytes);
  if (html === undefined) throw new BerthError('invalid_input', 'The file is not text. Download it.');
  return spoiled(html);
}

/**
 * No policy stops <link rel=preconnect>, and Chromium connects to a host before it refuses to navigate there.
 * HTML has no escapes in names, so this spoils each one, while text that looks like one still reads the same.
 */
function spoiled(html: string): string {
  const pieces: string[] = [];
  let from = 0;
  for (const { 0: name, index } of html.matchAll(LEADS_AWAY)) {
    if (pieces.push(html.slice(from, index + name.length)) > LIMITS.framedLinks)
      throw new BerthError('too_large', `The file has over ${LIMITS.framedLinks} links. Download it.`);
    from = index + name.length;
  }
  return [...pieces, html.slice(from)].join(WORD_JOINER);
}

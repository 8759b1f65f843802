import { z } from 'zod';
import { BerthError } from '../core/errors.ts';
import { LIMITS, MIB } from '../core/limits.ts';
import { wrapUntrusted } from './fetch/untrusted.ts';
import { defineTool } from './tool.ts';

const SHOWN_URL_CHARACTERS = 2000;

export const webFetch = defineTool({
  name: 'web_fetch',
  description:
    'Read a web page, or any text at an http or https address. HTML comes back as text with its links; scripts do ' +
    'not run. Long text comes in parts. To download a file, or to send data, use curl in execute_cmd.',
  needs: 'namespace.read',
  openWorld: true,
  input: z.strictObject({
    url: z.string().trim().min(1).max(8000).describe('The address. Without a scheme, https is assumed.'),
    offset: z
      .int()
      .min(0)
      .optional()
      .describe('The character to start at, from the note that ended the last part.'),
    raw: z.boolean().optional().describe('Give HTML as it is.'),
  }),

  async run({ url: given, offset = 0, raw }, context) {
    const { user, fetcher, scrubbing, signal } = context;
    const { status, cut, ...page } = await fetcher.fetch(user, addressOf(given), { raw, signal });
    const scrubbed = (text: string): string => scrubbing.text(context, text);
    // Before it is cut into parts, so that no secret is split between two.
    const [url, type, text] = [scrubbed(page.url), scrubbed(page.type), scrubbed(page.text)];
    if (offset > 0 && offset >= text.length)
      throw new BerthError('invalid_input', `offset: the text has only ${text.length} characters.`);
    const end = endOfPart(text, offset);
    const content = text.slice(offset, end);
    const next = end < text.length ? end : null;
    const lines = [
      `[HTTP ${status}${type && `, ${type}`}]`,
      // The address too, since a redirect lets the site choose it.
      wrapUntrusted(`Source: ${url.slice(0, SHOWN_URL_CHARACTERS)}\n\n${content}`),
      next !== null &&
        `[Characters ${offset} to ${end} of ${text.length}. Call again with offset ${end} for more.]`,
      cut && `[Only the first ${LIMITS.fetchBytes / MIB} MiB were fetched. curl can download all of it.]`,
    ];
    return {
      text: lines.filter(Boolean).join('\n'),
      data: {
        url,
        status,
        content_type: type,
        content,
        next_offset: next,
        characters: text.length,
        truncated: cut || next !== null,
      },
    };
  },
});

function addressOf(given: string): URL {
  // In `example.com:8080`, what comes before the colon is no scheme.
  const text = /^[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))/i.test(given) ? given : `https://${given}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new BerthError(
      'invalid_input',
      'url: expected an http or https address, such as https://example.com/page',
    );
  if (url.username || url.password)
    throw new BerthError(
      'invalid_input',
      'url: web_fetch sends no user name or password. Use curl in execute_cmd.',
    );
  return url;
}

/** At a line's end if one is near, and never inside a character. */
function endOfPart(text: string, offset: number): number {
  const most = offset + LIMITS.fetchPageCharacters;
  if (most >= text.length) return text.length;
  const line = text.lastIndexOf('\n', most - 1) + 1;
  if (line > most - LIMITS.fetchPageCharacters / 4) return line;
  return (text.codePointAt(most - 1) ?? 0) > 0xffff ? most - 1 : most;
}

import { parentPort, workerData } from 'node:worker_threads';
import { convert, type FormatCallback, type SelectorDefinition } from 'html-to-text';
import { LIMITS } from '../../core/limits.ts';

const SKIPPED = 'script style noscript template svg iframe nav select [hidden] [aria-hidden=true]'.split(' ');

parentPort?.postMessage(toText(workerData));

/** Headings, lists, code and links come out much as in Markdown, which models read well. */
function toText({ html, url }: { html: string; url: string }): string {
  const heading: FormatCallback = (element, walk, builder) => {
    builder.openBlock({ leadingLineBreaks: 2 });
    builder.addLiteral(`${'#'.repeat(Number(element.name?.slice(1)) || 1)} `);
    walk(element.children, builder);
    builder.closeBlock({ trailingLineBreaks: 2 });
  };
  const link: FormatCallback = (element, walk, builder) => {
    const href: string = element.attribs?.href ?? '#';
    const target = !href.startsWith('#') && URL.canParse(href, url) ? new URL(href, url) : undefined;
    walk(element.children, builder);
    if (target && /^(https?|mailto):$/.test(target.protocol)) builder.addInline(` <${target.href}>`);
  };
  const image: FormatCallback = (element, _, builder) => {
    if (element.attribs?.alt) builder.addInline(`[image: ${element.attribs.alt}]`);
  };
  const cell: FormatCallback = (element, walk, builder) => {
    walk(element.children, builder);
    builder.addInline(' | ');
  };
  const as = (format: string, names: string[], options = {}): SelectorDefinition[] =>
    names.map((selector) => ({ selector, format, options }));

  return convert(html, {
    wordwrap: false,
    baseElements: { selectors: [] },
    limits: { maxDepth: LIMITS.pageDepth },
    formatters: { heading, link, image, cell },
    selectors: [
      ...as('skip', SKIPPED),
      ...as('heading', ['title', 'h1', 'h2', 'h3', 'h4', 'h5', 'h6']),
      ...as('link', ['a']),
      ...as('image', ['img']),
      ...as('cell', ['td', 'th']),
      ...as('block', ['tr', 'dt', 'dd', 'caption', 'figcaption', 'summary'], {
        leadingLineBreaks: 1,
        trailingLineBreaks: 1,
      }),
      ...as('unorderedList', ['ul'], { itemPrefix: '- ' }),
    ],
  })
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

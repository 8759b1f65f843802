import { type Route, route } from '../route.ts';
import { describeApi } from './document.ts';
import { referencePage } from './reference.ts';
import { loadReplies } from './replies.ts';
import type { Document } from './shapes.ts';

/** The page has no script. */
const POLICY =
  "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/** The routes that describe `others`. They tell nothing about anybody, so they need no key. */
export function openApiRoutes(others: Route[]): Route[] {
  const fixed = (path: string, type: string, render: (document: Document) => string): Route => {
    // Made at the first request, so that a start does not wait for it.
    let content: Buffer | undefined;
    return route({
      method: 'GET',
      path,
      needs: 'nothing',
      async handle({ outgoing }) {
        content ??= Buffer.from(render(describeApi([...others, ...own], loadReplies())));
        const headers = {
          'content-type': type,
          'content-length': content.length,
          'content-security-policy': POLICY,
        };
        outgoing.writeHead(200, headers).end(content);
        return undefined;
      },
    });
  };
  const own: Route[] = [
    fixed('/openapi.json', 'application/json', JSON.stringify),
    fixed('/reference', 'text/html; charset=utf-8', referencePage),
  ];
  return own;
}

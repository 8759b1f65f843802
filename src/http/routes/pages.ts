import mime from 'mime';
import { readFileSet } from '../../core/digest.ts';
import { packagePath } from '../../core/package.ts';
import { type Route, route } from '../route.ts';

const PAGES = {
  '/': 'account',
  '/setup': 'setup',
  '/invite': 'invite',
  '/sign-in': 'sign-in',
  '/pair': 'pair',
  '/enter': 'enter',
  '/approvals': 'approvals',
  '/approvals/:id': 'approval',
};

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

/** The same bytes for everybody. What a page shows, its script gets from the API. */
export function pageRoutes(): Route[] {
  const pages = readFileSet(packagePath('pages'));
  const assets = readFileSet(packagePath('pages/assets'));
  const layout = String(pages['layout.html']);
  return [
    ...Object.entries(PAGES).map(([path, name]) =>
      fixed(
        path,
        'html',
        layout.replace('<!-- page -->', () => String(pages[`${name}.html`])),
      ),
    ),
    ...Object.entries(assets).map(([name, content]) => fixed(`/assets/${name}`, name, content)),
  ];
}

function fixed(path: string, kind: string, content: Buffer | string): Route {
  const headers = {
    'content-type': `${mime.getType(kind)}; charset=utf-8`,
    'content-length': Buffer.byteLength(content),
    'content-security-policy': POLICY,
    'referrer-policy': 'same-origin',
  };
  return route({
    method: 'GET',
    path,
    needs: 'nothing',
    async handle({ outgoing }) {
      outgoing.writeHead(200, headers).end(content);
      return undefined;
    },
  });
}

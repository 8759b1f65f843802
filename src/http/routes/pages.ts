import { randomBytes } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import mime from 'mime';
import { BerthError } from '../../core/errors.ts';
import { packagePath } from '../../core/package.ts';
import { type Route, route } from '../route.ts';

const WEB_FOLDER = packagePath('dist/web');

// As in src/web/app.tsx. Any other path is the API's, whose 404 a program can read.
const PAGES = ['/', '/setup', '/invite', '/sign-in', '/pair', '/enter', '/welcome'];
const SECTIONS = [
  'chat',
  'files',
  'projects',
  'computer',
  'schedules',
  'skills',
  'approvals',
  'settings',
  'admin',
];

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'nonce-{nonce}'",
  "img-src 'self' blob:",
  "font-src 'self'",
  "media-src 'self'",
  "frame-src 'self'",
  "connect-src 'self'",
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

const HASHED = /-[\w-]{8}\.\w+$/;
const COMPRESSIBLE = /\.(m?js|css|svg)$/;

/** The web app: the same bytes for everybody. What a page shows, its script gets from the API. */
export function pageRoutes(): Route[] {
  const compressed = new Map<string, Promise<Buffer>>();

  const page = (path: string): Route =>
    route({
      method: 'GET',
      path,
      needs: 'nothing',
      async handle({ outgoing }) {
        const nonce = randomBytes(16).toString('base64url');
        const html = await readFile(join(WEB_FOLDER, 'index.html'), 'utf8');
        outgoing
          .writeHead(200, {
            'content-type': 'text/html; charset=utf-8',
            'content-security-policy': POLICY.replace('{nonce}', nonce),
            'referrer-policy': 'same-origin',
          })
          .end(html.replace('{nonce}', nonce));
        return undefined;
      },
    });

  const assets = route({
    method: 'GET',
    path: '/assets/:name',
    needs: 'nothing',
    async handle({ params: { name }, incoming, outgoing }) {
      const folder = join(WEB_FOLDER, 'assets');
      if (!(await readdir(folder)).includes(name))
        throw new BerthError('not_found', 'The web app has no such file. Reload the page.');
      const file = join(folder, name);
      const packs = COMPRESSIBLE.test(name) && /\bgzip\b/.test(String(incoming.headers['accept-encoding']));
      if (packs && !compressed.has(name)) compressed.set(name, promisify(gzip)(await readFile(file)));
      const content = await ((packs && compressed.get(name)) || readFile(file));
      outgoing
        .writeHead(200, {
          'content-type': mime.getType(name) ?? 'application/octet-stream',
          'content-length': content.length,
          ...(packs && { 'content-encoding': 'gzip' }),
          // A worker runs under the policy of its own script.
          'content-security-policy': "default-src 'none'",
          'cache-control': HASHED.test(name) ? 'max-age=31536000, immutable' : 'max-age=3600',
          vary: 'accept-encoding',
        })
        .end(content);
      return undefined;
    },
  });

  return [...PAGES.map(page), ...SECTIONS.map((name) => page(`/${name}/*`)), assets];
}

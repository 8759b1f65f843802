import { posix } from 'node:path';
import { BerthError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { at, faultAt } from '../files/faults.ts';
import type { Files } from '../files/files.ts';
import { within } from '../files/room.ts';
import { quoted, shown } from '../namespace/paths.ts';
import type { Computer } from '../runtime/computer.ts';
import { askScript } from './script.ts';
import { type Source, sourceSchema } from './skill.ts';

export interface Wanted {
  url: string;
  ref?: string;
  path?: string;
}

type Origin = Omit<Source, 'commit'>;

// Not file:, by which git would read a folder that a rule denies.
const PROTOCOLS = ['https:', 'http:', 'git:', 'ssh:'];
/** A page of a folder or a file, on GitHub or on a GitLab. */
const PAGE =
  /^(https:\/\/github\.com\/[^/]+\/[^/]+|https?:\/\/[^/]+\/.+?(?=\/-\/))(?:\/-)?\/(tree|blob)\/([^/]+)\/?(.*)$/;

/** Runs git in the user's container, as the user. */
export async function fetchRepository(
  { computer, files }: { computer: Computer; files: Files },
  { to, ...wanted }: Wanted & { to?: string },
): Promise<Source & { to: string }> {
  const origin = originOf(wanted);
  const name = posix.basename(origin.path ?? new URL(origin.url).pathname).replace(/\.git$/, '');
  const folder = await files.locate(to ?? `repos/${name || 'repository'}`);
  if (folder.area.kind === 'memory') {
    throw new BerthError('invalid_input', `${quoted(folder.path)} is in memory. Fetch into the home.`);
  }
  return files.change([folder], async () => {
    const isEmpty = async (): Promise<boolean> =>
      folder.stat?.type === 'directory' &&
      (await at(folder.path, () => folder.backend.list(folder.segments))).length === 0;
    if (folder.stat && !(await isEmpty())) throw faultAt(folder.path, 'EEXIST');
    const input = [Buffer.from(JSON.stringify({ ...origin, to: folder.path }))];
    // Its size is not known, so this only refuses where nothing fits. Git is then watched like any command.
    const source = await within(files.roomOf(folder.area), LIMITS.diskEntryBytes, () =>
      askScript(
        computer,
        { script: 'fetch_repo.py', args: [], input, seconds: LIMITS.fetchRepoSeconds, signal: files.signal },
        { answer: sourceSchema, failure: 'The repository was not fetched' },
      ),
    );
    return { ...source, to: shown(folder.path) };
  });
}

/** Takes what people paste: a clone address, `owner/repo`, or the page of a folder. */
export function originOf({ url, ref, path }: Wanted): Origin {
  const typed = url
    .trim()
    .replace(/^(?:github:)?(?=[\w-]+\/[\w.-]+$)/, 'https://github.com/')
    .replace(/^(?=[\w-]+(\.[\w-]+)+\/)/, 'https://')
    .replace(/^(\w+@[\w.-]+):/, 'ssh://$1/');
  const parsed = URL.parse(typed);
  if (!parsed?.host || !PROTOCOLS.includes(parsed.protocol)) {
    throw new BerthError('invalid_input', 'url: expected an address such as https://github.com/owner/repo');
  }
  if (parsed.password || (parsed.username && parsed.protocol !== 'ssh:')) {
    throw new BerthError(
      'invalid_input',
      'url: leave the password or token out, since the address is recorded',
    );
  }
  parsed.search = parsed.hash = '';

  const [, repository = parsed.href, kind, pageRef, pagePath = ''] = PAGE.exec(parsed.href) ?? [];
  const inside = path ?? unescaped(kind === 'blob' ? posix.dirname(pagePath) : pagePath);
  const origin = {
    url: repository,
    ref: ref ?? (pageRef === undefined ? null : unescaped(pageRef)),
    path: posix.join('.', inside, '.').replace(/^\.$/, '') || null,
  };
  if (origin.ref !== null && !/^[^\s\p{Cc}:*+^~-][^\s\p{Cc}:*^~]{0,254}$/u.test(origin.ref)) {
    throw new BerthError('invalid_input', 'ref: expected a branch, a tag or a commit');
  }
  if (origin.path !== null && /^\.\.(\/|$)|\0/.test(origin.path)) {
    throw new BerthError('invalid_input', 'path: expected a folder inside the repository');
  }
  return origin;
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

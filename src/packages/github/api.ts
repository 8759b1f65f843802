import { z } from 'zod';
import { BerthError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { chunksOf, type GithubHttp, readBody, unavailable } from './http.ts';
import { looksPrerelease } from './versions.ts';

const assetSchema = z.object({
  id: z.int(),
  name: z.string().max(1024),
  size: z.int().min(0),
  state: z.string().default('uploaded'),
  /** `sha256:` and the hash. Older assets have none. */
  digest: z.string().nullish(),
});

const releaseSchema = z
  .object({
    tag_name: z.string().max(1024),
    draft: z.boolean(),
    prerelease: z.boolean(),
    created_at: z.string(),
    published_at: z.string().nullable(),
    assets: z.array(assetSchema),
  })
  .transform((release) => ({
    tag: release.tag_name,
    date: release.published_at ?? release.created_at,
    draft: release.draft,
    prerelease: release.prerelease || looksPrerelease(release.tag_name),
    assets: release.assets.filter((asset) => asset.state === 'uploaded'),
  }));

const answerSchema = z.union([z.array(releaseSchema), releaseSchema.transform((release) => [release])]);

export type Asset = z.output<typeof assetSchema>;
export type Release = z.output<typeof releaseSchema>;

/** A repository's releases and their files. Each answer is kept, and asked for again by its ETag. */
export class GithubApi {
  readonly #http: GithubHttp;
  readonly #answers = new Map<string, { etag: string; releases: Release[] }>();

  constructor(http: GithubHttp) {
    this.#http = http;
  }

  async releases(name: string, signal: AbortSignal): Promise<Release[]> {
    const recent = await this.#ask(`repos/${name}/releases?per_page=${LIMITS.githubReleases}`, signal);
    if (!recent) {
      throw new BerthError(
        'not_found',
        `GitHub has no repository ${name}. Check the spelling; a private one needs a github_token that may read it.`,
      );
    }
    // Nightly builds can push the last stable release off the page.
    const crowded = recent.length >= LIMITS.githubReleases && recent.every((r) => r.prerelease || r.draft);
    const latest = (crowded && (await this.#ask(`repos/${name}/releases/latest`, signal))) || [];
    return [...recent, ...latest.filter(({ prerelease }) => !prerelease)].filter(({ draft }) => !draft);
  }

  async release(name: string, tag: string, signal: AbortSignal): Promise<Release> {
    const [release] =
      (await this.#ask(`repos/${name}/releases/tags/${encodeURIComponent(tag)}`, signal)) ?? [];
    if (release) return release;
    const tags = (await this.releases(name, signal)).slice(0, 5).map((each) => each.tag);
    const advice = tags.length > 0 ? `Its recent tags are ${tags.join(', ')}.` : 'It has no releases at all.';
    throw new BerthError('not_found', `${name} has no release ${tag}. ${advice}`);
  }

  /** Through the API, since `browser_download_url` takes no token and so serves no private repository. */
  async *download(name: string, asset: Asset, most: number, signal: AbortSignal): AsyncGenerator<Uint8Array> {
    const response = await this.#http.get(
      `repos/${name}/releases/assets/${asset.id}`,
      { accept: 'application/octet-stream', 'accept-encoding': 'identity' },
      signal,
    );
    if (response.status !== 200) {
      await response.body?.cancel();
      throw new BerthError('not_found', `${asset.name} is no longer in the release of ${name}. Try again.`);
    }
    yield* chunksOf(response, most);
  }

  async #ask(path: string, signal: AbortSignal): Promise<Release[] | undefined> {
    const known = this.#answers.get(path);
    const headers = { accept: 'application/vnd.github+json', ...(known && { 'if-none-match': known.etag }) };
    const response = await this.#http.get(path, headers, signal);
    const body = await readBody(response, LIMITS.githubAnswerBytes);
    if (response.status === 404) return undefined;
    const releases = known && response.status === 304 ? known.releases : parseAnswer(body);

    const etag = response.headers.get('etag') ?? known?.etag;
    this.#answers.delete(path);
    if (etag) this.#answers.set(path, { etag, releases });
    const [oldest] = this.#answers.keys();
    if (oldest && this.#answers.size > 2 * LIMITS.githubTools) this.#answers.delete(oldest);
    return releases;
  }
}

function parseAnswer(body: Buffer): Release[] {
  try {
    return answerSchema.parse(JSON.parse(body.toString()));
  } catch (cause) {
    throw unavailable("The answer is not GitHub's list of releases.", cause);
  }
}

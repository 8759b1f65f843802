import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { decodeFile } from '../../core/encoding.ts';
import { BerthError } from '../../core/errors.ts';
import { LIMITS, MIB } from '../../core/limits.ts';
import type { GithubApi } from './api.ts';
import { checksumFiles, hashesFor } from './checksums.ts';
import type { Build } from './choose.ts';
import { unavailable } from './http.ts';

const MOST_CHECKSUM_FILES = 6;

interface Download {
  api: GithubApi;
  name: string;
  build: Build;
  signal: AbortSignal;
}

/** Saves a build's asset. `verifiedBy` names what vouched for it, and is null if nothing was published. */
export async function download(
  request: Download,
  file: string,
): Promise<{ sha256: string; verifiedBy: string | null }> {
  const { api, name, build, signal } = request;
  const { asset } = build;
  if (asset.size > LIMITS.githubAssetBytes) {
    const most = LIMITS.githubAssetBytes / MIB;
    throw new BerthError('too_large', `${asset.name} is larger than ${most} MiB. Install it in a container.`);
  }
  const published = await publishedHashes(request);

  const hash = createHash('sha256');
  let bytes = 0;
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const chunk of api.download(name, asset, asset.size, signal)) {
      hash.update(chunk);
      bytes += chunk.length;
      yield chunk;
    }
  }
  await writeFile(file, hashed());
  if (bytes < asset.size)
    throw unavailable(`Only ${bytes} of the ${asset.size} bytes of ${asset.name} came.`);

  const sha256 = hash.digest('hex');
  if (published && !published.hashes.includes(sha256)) {
    throw new BerthError(
      'verification_failed',
      `The SHA-256 of ${asset.name} is not the one in ${published.source}, so nothing was installed. ` +
        `Try again, and tell the makers of ${name} if it stays so.`,
      { details: { expected: published.hashes[0], actual: sha256 } },
    );
  }
  return { sha256, verifiedBy: published?.source ?? null };
}

/** A checksum file that cannot be fetched is an error, never a reason to go on unverified. */
async function publishedHashes(request: Download): Promise<{ source: string; hashes: string[] } | undefined> {
  const { api, name, build, signal } = request;
  const [, digest] = /^sha256:(.*)$/i.exec(build.asset.digest ?? '') ?? [];
  if (digest) return { source: "GitHub's digest", hashes: [digest.toLowerCase()] };

  for (const file of checksumFiles(build.assets, build.asset.name).slice(0, MOST_CHECKSUM_FILES)) {
    const text = decodeFile(await buffer(api.download(name, file, LIMITS.githubChecksumBytes, signal))) ?? '';
    const hashes = hashesFor(build.asset.name, { name: file.name, text });
    if (hashes.length > 0) return { source: file.name, hashes };
  }
  return undefined;
}

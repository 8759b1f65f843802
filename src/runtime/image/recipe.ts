import { readFileSync } from 'node:fs';
import { digest, type FileSet, readFileSet } from '../../core/digest.ts';
import { decodeFile } from '../../core/encoding.ts';
import type { Owner } from '../../core/owner.ts';
import { packagePath } from '../../core/package.ts';
import type { Settings } from '../../core/settings.ts';

/** One `docker build`. Its tag is a hash of everything else here, so a change of input is a new image. */
export interface Layer {
  tag: string;
  files: FileSet;
  args: Record<string, string>;
  target?: string;
}

/** The slow `tools` layer is the same for every installation; the quick `site` layer goes on top. */
export interface Recipe {
  tools: Layer;
  site: Layer;
}

export interface Ingredients
  extends Pick<Settings, 'image_variant' | 'extra_apt' | 'extra_pip' | 'extra_npm'> {
  owner: Owner;
  certificates: string;
}

export const SITE_REPOSITORY = 'berth-runtime';

export function recipe(ingredients: Ingredients, refreshedAt: string): Recipe {
  const { image_variant: variant, owner } = ingredients;
  const tools = layer(`berth-tools:${variant}`, {
    files: { Dockerfile: readFileSync(packagePath('runtime-image/Dockerfile')) },
    args: { REFRESHED_AT: refreshedAt },
    target: variant,
  });
  const site = layer(`${SITE_REPOSITORY}:${variant}`, {
    files: {
      ...readFileSet(packagePath('runtime-image/site')),
      'ca-bundle.pem': ingredients.certificates,
      'apt.txt': list(ingredients.extra_apt),
      'pip.txt': list(ingredients.extra_pip),
      'npm.txt': list(ingredients.extra_npm),
    },
    args: { TOOLS_IMAGE: tools.tag, AGENT_UID: String(owner.uid), AGENT_GID: String(owner.gid) },
  });
  return { tools, site };
}

/** The certificates of a PEM file and nothing else, since such a file may hold a private key too. */
export function readCertificates(file: string | undefined): string {
  if (file === undefined) return '';
  try {
    const text = decodeFile(readFileSync(file))?.replaceAll('\r', '') ?? '';
    const certificates = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
    if (!certificates) throw new Error('It holds no certificate in PEM form.');
    return `${certificates.join('\n')}\n`;
  } catch (cause) {
    throw new Error(`Cannot use the CA bundle ${file}.`, { cause });
  }
}

function layer(name: string, inputs: Omit<Layer, 'tag'>): Layer {
  return { ...inputs, tag: `${name}-${digest({ ...inputs.files, '': JSON.stringify(inputs.args) })}` };
}

function list(names: string[]): string {
  return [...new Set(names)]
    .sort()
    .map((name) => `${name}\n`)
    .join('');
}

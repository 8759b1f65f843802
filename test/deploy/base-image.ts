import { existsSync } from 'node:fs';
import { agentOwner } from '../../src/core/owner.ts';
import { readCertificates, recipe } from '../../src/runtime/image/recipe.ts';

const bundle = process.env.NODE_EXTRA_CA_CERTS;
export const CA_BUNDLE = bundle && existsSync(bundle) ? bundle : undefined;

/** The image that the global setup has built. */
export function baseImageTag(): string {
  const extras = { extra_apt: [], extra_pip: [], extra_npm: [] };
  const site = { owner: agentOwner(), certificates: readCertificates(CA_BUNDLE) };
  return recipe({ image_variant: 'base', ...extras, ...site }, 'never').site.tag;
}

import { agentOwner } from '../../src/core/owner.ts';
import { recipe } from '../../src/runtime/image/recipe.ts';

/** The image that the global setup has built. */
export function baseImageTag(): string {
  const extras = { extra_apt: [], extra_pip: [], extra_npm: [] };
  const site = { owner: agentOwner(), certificates: '' };
  return recipe({ image_variant: 'base', ...extras, ...site }, 'never').site.tag;
}

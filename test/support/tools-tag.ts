import { recipe } from '../../src/runtime/image/recipe.ts';

/** The image below the site's own layer, as a daemon with no extras builds it. */
export function toolsTag(image_variant) {
  const nothing = {
    extra_apt: [],
    extra_pip: [],
    extra_npm: [],
    certificates: '',
    owner: { uid: 0, gid: 0 },
  };
  return recipe({ ...nothing, image_variant }, 'never').tools.tag;
}

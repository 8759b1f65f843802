export type ProjectRef = { owner: string; slug: string };

/** Reads `projects/{owner}/{slug}`, `{owner}/{slug}`, or the bare slug of a project of one's own. */
export function parseProjectRef(path: string, ownName: string): ProjectRef {
  const [slug = '', owner = ownName] = path.split('/').filter(Boolean).reverse();
  return { owner, slug };
}

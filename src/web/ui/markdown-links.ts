const ROOTS = /^(~|\/root|\/tmp|shared|projects|skills|user-memory|shared-memory)\/[^\n*?<>|;$"`]*$/;
const FILE_NAME =
  /^[\p{L}\p{N}_.][\p{L}\p{N}_./()-]*\.(md|txt|csv|tsv|pdf|png|jpe?g|gif|webp|svg|html|docx|xlsx|pptx|od[tsp]|zip|mp[34]|wav|webm)$/iu;

export type Target = { web: string } | { path: string } | undefined;

/** Where a link or an image in Markdown leads: to the web, to one of the user's files, or nowhere. */
export function targetOf(address: string | undefined, base: string): Target {
  if (!address || address.startsWith('#') || /^[/\\]{2}/.test(address)) return undefined;
  if (/^(https?|mailto):/i.test(address)) return { web: address };
  // Models write these before a path.
  const bare = address.replace(/^(sandbox:|file:\/\/)/i, '');
  if (/^[a-z][\w+.-]*:/i.test(bare)) return undefined;
  return { path: resolve(decoded(bare.replace(/#.*/s, '')), base) };
}

/** The path that a piece of inline code names, if it plainly names one. */
export function pathIn(code: string, base: string): string | undefined {
  return code.length <= 500 && (ROOTS.test(code) || FILE_NAME.test(code)) ? resolve(code, base) : undefined;
}

function resolve(path: string, base: string): string {
  return path.startsWith('/') || ROOTS.test(path) ? path : `${base}/${path.replace(/^\.\//, '')}`;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const EXTENSIONS = {
  image: /^(png|apng|jpe?g|gif|webp|avif|bmp|ico|hei[cf]|tiff?)$/,
  audio: /^(mp3|m4a|aac|wav|flac|og[ga]|opus|weba)$/,
  video: /^(mp4|m4v|mov|webm|ogv|mkv)$/,
  pdf: /^pdf$/,
  office: /^((doc|dot|xls|xlt|ppt|pps|pot)[xm]|o[dt][tsp])$/,
  binary: /^(zip|[tr]ar|t?gz|bz2|xz|zst|7z|iso|dmg|exe|deb|apk|doc|xls|ppt|avi|sqlite3?)$/,
  markdown: /^(md|markdown)$/,
  table: /^[ct]sv$/,
  page: /^(html?|svg)$/,
};

export type Kind = keyof typeof EXTENSIONS | 'text';

/** By its name. What passes for text here is judged again by its bytes. */
export function kindOf(path: string): Kind {
  const extension = extensionOf(path);
  const kinds = Object.keys(EXTENSIONS) as (keyof typeof EXTENSIONS)[];
  return kinds.find((kind) => EXTENSIONS[kind].test(extension)) ?? 'text';
}

export function extensionOf(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? '';
}

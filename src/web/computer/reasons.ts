/** The daemon gives its reasons for a recreate in English, in src/runtime. What is captured is a path. */
const PATTERNS = {
  asked: /^a recreate was asked for$/,
  admin: /^an admin asked for it$/,
  image: /^image changed /,
  network: /^(?:network changed|the network's allow-list changed)/,
  profile: /^profile changed /,
  settings: /^(?:user|init|limits) changed /,
  broken: /^its container (?:would not start|was left half removed)/,
  removed: /^its container was removed$/,
  lost: /^access to (\/.*) ended$/,
  readOnly: /^(\/.*) became read-only$/,
  gained: /^(\/.*) (?:was added|became writable)$/,
  moved: /^\/.* moved to (\/.*)$/,
};

export type ReasonKind = keyof typeof PATTERNS;

export function readReason(reason: string): { kind: ReasonKind; path: string } | undefined {
  for (const [kind, pattern] of Object.entries(PATTERNS)) {
    const match = pattern.exec(reason);
    if (match) return { kind: kind as ReasonKind, path: (match[1] ?? '').replace(/^\/root\//, '') };
  }
  return undefined;
}

const SORTED_AT_ONCE = 5000;

/**
 * In order of name, sorting only as far as is read. Sorting a very large folder in one go would hold up the daemon,
 * and a page needs only its start.
 */
export function* byName<Named extends { name: string }>(
  entries: Named[],
  atOnce = SORTED_AT_ONCE,
): Generator<Named> {
  if (entries.length <= atOnce) return yield* entries.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  // At random, since whoever made the folder chose its order.
  const pivot = entries[Math.floor(Math.random() * entries.length)]?.name ?? '';
  const [lower, same, higher]: [Named[], Named[], Named[]] = [[], [], []];
  for (const entry of entries) (entry.name < pivot ? lower : entry.name > pivot ? higher : same).push(entry);
  yield* byName(lower, atOnce);
  yield* same;
  yield* byName(higher, atOnce);
}

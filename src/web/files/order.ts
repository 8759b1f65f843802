import { createPreference } from '../store.ts';
import type { FolderEntry } from './listing.ts';

const ORDERS = ['name', '-name', 'modified', '-modified', 'size', '-size'] as const;
export type Order = (typeof ORDERS)[number];
export type Column = 'name' | 'modified' | 'size';

export const order = createPreference('files.order', ORDERS, 'name', () => undefined);
export const hiddenFiles = createPreference('files.hidden', ['hide', 'show'], 'hide', () => undefined);

const { compare } = new Intl.Collator(undefined, { numeric: true });

/** Folders come first either way. */
export function sorted(entries: FolderEntry[], by: Order): FolderEntry[] {
  const sign = by.startsWith('-') ? -1 : 1;
  const figure = by.endsWith('name') ? undefined : by.endsWith('size') ? 'size' : 'modified_ms';
  return entries.toSorted(
    (a, b) =>
      Number(b.type === 'directory') - Number(a.type === 'directory') ||
      (figure ? sign * (a[figure] - b[figure]) || compare(a.name, b.name) : sign * compare(a.name, b.name)),
  );
}

/** A second click turns the order round. The newest and the largest come first. */
export function sortBy(column: Column): void {
  const [first, second] =
    column === 'name' ? (['name', '-name'] as const) : ([`-${column}`, column] as const);
  order.set(order.get() === first ? second : first);
}

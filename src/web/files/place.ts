import { createContext, use } from 'react';
import { useSearch } from 'wouter/use-browser-location';
import { isWithin, tidy } from './paths.ts';

/** The folder that a browser does not leave, if there is one. */
export const Root = createContext<string | undefined>(undefined);

interface Place {
  path: string;
  search: string;
  inTrash: boolean;
  /** An id or `latest`, to see the path as it was. */
  snapshot: string | null;
}

/** What the address says. It is read raw, since wouter's usual hook would decode a `%` in a name twice. */
export function usePlace(): Place {
  const root = use(Root);
  const query = new URLSearchParams(useSearch());
  const path = tidy(query.get('path') || root || '~');
  return {
    path: root && !isWithin(path, root) ? root : path,
    search: query.get('search') ?? '',
    inTrash: query.has('trash'),
    snapshot: query.get('snapshot'),
  };
}

/** An address on the current page, for wouter. */
export function hrefOf(path: string, more: { search?: string; trash?: '1'; snapshot?: string } = {}): string {
  return `~${location.pathname}?${new URLSearchParams({ path, ...more })}`;
}

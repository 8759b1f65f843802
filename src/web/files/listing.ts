import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { isApiError } from '../../client/index.ts';
import type { BrowsedPath, FolderEntry } from '../../files/browse.ts';
import { berth } from '../api.ts';

export type { FolderEntry };

export interface Listing extends Omit<BrowsedPath, 'content'> {
  entries: FolderEntry[];
  truncated: boolean;
  tookMs: number;
}

const POLL_MS = { all: 2000, folders: 15_000 };
/** After a folder that was slow to read, the pause is longer. */
const REST = { perWork: 3, mostMs: 10_000 };

/** Follows a path by short requests, and only while the tab is seen, so it holds none of the browser's connections. */
export function useListing(path: string, part: 'all' | 'folders' = 'all'): UseQueryResult<Listing> {
  return useQuery({
    queryKey: listingKey(path, part),
    async queryFn({ client, queryKey, signal }): Promise<Listing> {
      const before = client.getQueryData<Listing>(queryKey);
      const started = performance.now();
      const { content, ...facts } = await berth.files.list(
        { path, known: before?.version, only_folders: part === 'folders' },
        { signal },
      );
      const kept = facts.type === 'directory' ? before : undefined;
      const { entries = [], truncated = false } = content ?? kept ?? {};
      return { ...facts, entries, truncated, tookMs: performance.now() - started };
    },
    refetchInterval({ state: { data, error } }) {
      // Asking again would fill the audit log or the approvals, or keep a computer awake for the tree's sake.
      if (error && !isApiError(error, 'not_found') && !isApiError(error, 'unreachable')) return false;
      if (data?.needs_approval || (part === 'folders' && data?.area.kind === 'container')) return false;
      return Math.max(POLL_MS[part], Math.min(REST.perWork * (data?.tookMs ?? 0), REST.mostMs));
    },
    refetchOnWindowFocus: ({ state }) => !state.data?.needs_approval,
    // The daemon has already compared them.
    structuralSharing: false,
    gcTime: 0,
  });
}

export function listingKey(path: string, part: 'all' | 'folders'): string[] {
  return ['listing', part, path];
}

/** A level such as shared/ takes no files either, but what it leads to may. */
export function isLocked(writable: boolean, area: FolderEntry['area']): boolean {
  return !writable && area !== undefined && area !== 'index';
}

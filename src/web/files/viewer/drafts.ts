import { attempt, createStore, type Store } from '../../store.ts';

export interface Draft {
  text: string;
  /** Of the version that it began from. */
  etag: string;
}

const drafts = new Map<string, Store<Draft | undefined>>();
/** Those that storage refused, which would go with the tab. */
const unstored = new Set<string>();

addEventListener('beforeunload', (event) => unstored.size > 0 && event.preventDefault());

/** One person's unsaved text for a file. This browser keeps it until it is saved or discarded. */
export function draftOf(userId: string, path: string): Store<Draft | undefined> {
  const key = `berth.draft.${userId}:${bare(path)}`;
  const store = drafts.get(key) ?? createStore(recall(key), (draft) => keep(key, draft));
  drafts.set(key, store);
  return store;
}

/** For a file or a folder that was moved or renamed: what was being edited in this tab goes with it. */
export function moveDrafts(from: string, to: string): void {
  for (const [key, store] of [...drafts]) {
    const [, userId = '', path = ''] = /^berth\.draft\.([^:]+):(.*)$/s.exec(key) ?? [];
    const draft = store.get();
    if (!draft || !`${path}/`.startsWith(`${bare(from)}/`)) continue;
    store.set(undefined);
    draftOf(userId, bare(to) + path.slice(bare(from).length)).set(draft);
  }
}

/** The paths of all that this browser keeps for one person. */
export function storedDrafts(userId: string): string[] {
  const start = `berth.draft.${userId}:`;
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  return keys.filter((key) => key.startsWith(start)).map((key) => key.slice(start.length));
}

export function forgetDrafts(userId: string): void {
  for (const path of storedDrafts(userId)) draftOf(userId, path).set(undefined);
}

function bare(path: string): string {
  return path.replace(/^(~|\/root)\//, '');
}

function recall(key: string): Draft | undefined {
  try {
    const { text, etag } = JSON.parse(localStorage.getItem(key) ?? '{}');
    return typeof text === 'string' && typeof etag === 'string' ? { text, etag } : undefined;
  } catch {
    return undefined;
  }
}

function keep(key: string, draft: Draft | undefined): void {
  unstored.delete(key);
  try {
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
  } catch {
    if (draft) unstored.add(key);
  }
}

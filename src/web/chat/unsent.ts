import type { Attachment } from '../../client/index.ts';
import { LIMITS } from '../../core/limits.ts';
import { berth } from '../api.ts';
import { createStore, type Store } from '../store.ts';
import { toast } from '../ui/toast.tsx';

export interface PendingFile {
  id: number;
  name: string;
  /** Once it has arrived. */
  uploaded?: Attachment;
  cancel(): void;
}

export interface Unsent {
  text: string;
  files: PendingFile[];
}

const places = new Map<string, Store<Unsent>>();
let count = 0;

/** What was typed and attached in one place. It outlives the page, so that a look at a file loses nothing. */
export function unsentAt(place: string): Store<Unsent> {
  const store = places.get(place) ?? createStore<Unsent>({ text: '', files: [] });
  places.set(place, store);
  return store;
}

/** Gives false if not all of them fit. */
export function attach(unsent: Store<Unsent>, given: File[]): boolean {
  const change = (files: (before: PendingFile[]) => PendingFile[]): void =>
    unsent.set({ ...unsent.get(), files: files(unsent.get().files) });
  const room = LIMITS.attachments - unsent.get().files.length;
  for (const file of given.slice(0, room)) {
    const id = count++;
    const uploading = new AbortController();
    const cancel = (): void => {
      uploading.abort();
      change((files) => files.filter((each) => each.id !== id));
    };
    change((files) => [...files, { id, name: file.name, cancel }]);
    berth.uploads.create(file.name, file, { signal: uploading.signal }).then(
      (uploaded) => change((files) => files.map((each) => (each.id === id ? { ...each, uploaded } : each))),
      (error: Error) => {
        if (!uploading.signal.aborted) toast(error);
        cancel();
      },
    );
  }
  return given.length <= room;
}

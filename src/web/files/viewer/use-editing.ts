import { useMutation } from '@tanstack/react-query';
import { useEffect } from 'react';
import { isApiError } from '../../../client/index.ts';
import { berth, queries, refresh } from '../../api.ts';
import { useSession } from '../../session.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { toast } from '../../ui/toast.tsx';
import { draftOf } from './drafts.ts';
import { type Encoding, encode, UTF8, unencodable } from './encoding.ts';
import { withEndings } from './endings.ts';
import type { TextFile } from './text-file.ts';
import { useViewerWords } from './words.ts';

export interface Editing {
  /** The draft, or else the file. */
  text: string;
  unsaved: boolean;
  /** The file has changed since the draft began. */
  conflict: boolean;
  saving: boolean;
  error: Error | null;
  change(text: string): void;
  /** It replaces `file`, and no later version. */
  save(): void;
  discard(): void;
}

export const textKey = (path: string): string[] => ['file-text', path];

/** A file that is `gone` since it was read is made again by a save. */
export function useEditing(path: string, file: TextFile, gone: boolean): Editing {
  const words = useViewerWords();
  const store = draftOf(useSession().user.id, path);
  const draft = store.use();

  /** `over` is the version that the person saw, since a later one may arrive while they are asked something. */
  async function write({ over, encoding }: { over: TextFile; encoding: Encoding }): Promise<void> {
    const text = store.get()?.text;
    if (text === undefined) return;
    const stored = withEndings(text, over.stored);
    const { etag } = await berth.files.upload(path, encode(stored, encoding), {
      headers: gone ? { 'if-none-match': '*' } : { 'if-match': over.etag },
    });
    // A read that began before the write would bring the old text back.
    await queries.cancelQueries({ queryKey: textKey(path) });
    queries.setQueryData<TextFile>(textKey(path), { etag, text, stored, encoding });
    const typed = store.get()?.text ?? text;
    store.set(typed === text ? undefined : { text: typed, etag });
  }
  const writing = useMutation({ mutationFn: write, onSettled: () => void refresh() });
  const saving = writing.isPending;
  const unsaved = draft !== undefined && draft.text !== file.text;

  // Left there, it would come back as a conflict when the file next changes.
  useEffect(() => {
    if (draft && !unsaved && !saving) store.set(undefined);
  }, [store, draft, unsaved, saving]);

  return {
    text: draft?.text ?? file.text,
    unsaved,
    conflict: unsaved && !saving && draft.etag !== file.etag,
    saving,
    // That one is shown as a conflict, once the file has been read again.
    error: unsaved && !isApiError(writing.error, 'precondition_failed') ? writing.error : null,
    change: (text) => store.set({ text, etag: store.get()?.etag ?? file.etag }),
    save() {
      if (saving || !unsaved) return;
      const lacking = unencodable(draft.text, file.encoding);
      if (!lacking) return writing.mutate({ over: file, encoding: file.encoding });
      confirm({
        title: words.convert.title,
        description: words.convert.why(lacking),
        submit: words.convert.submit,
        action: async () => writing.mutate({ over: file, encoding: UTF8 }),
      });
    },
    discard() {
      store.set(undefined);
      writing.reset();
      toast(words.discarded, { label: words.undo, onClick: () => store.set(draft) });
    },
  };
}

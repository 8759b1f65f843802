import { useState } from 'react';
import type { RestoreRequest } from '../../../snapshots/members/restores.ts';
import { berth, refresh } from '../../api.ts';
import { useFormat } from '../../i18n/format.ts';
import { toast } from '../../ui/toast.tsx';
import { useNames } from '../names.ts';
import { nameOf } from '../paths.ts';
import { useFileWords } from '../words.ts';
import { usePastWords } from './words.ts';

export interface Restoring {
  /** In words, while one is under way. */
  progress: string | undefined;
  restore(request: RestoreRequest): Promise<void>;
  undo(id: string, path: string): Promise<void>;
}

export function useRestoring(): Restoring {
  const [words, past, format, nameFor] = [useFileWords(), usePastWords(), useFormat(), useNames()];
  const [progress, setProgress] = useState<string>();

  async function undo(id: string, path: string): Promise<void> {
    const { kept, kept_count } = await berth.snapshots.undo(id, path);
    const names = kept.slice(0, 3).map((each) => words.quoted(nameOf(each)));
    const more = kept_count > names.length ? ` ${words.andMore(kept_count - names.length)}` : '';
    toast(kept_count === 0 ? past.undone : past.partlyUndone(names.join(', ') + more));
  }

  async function restore(request: RestoreRequest): Promise<void> {
    setProgress(past.restoring);
    const { id, path } = await berth.snapshots
      .restore(request, {
        onProgress: ({ bytes_done = 0, bytes_total }) =>
          bytes_total && setProgress(`${past.restoring} ${format.percent(bytes_done / bytes_total)}`),
      })
      .finally(() => setProgress(undefined));
    if (id === null) return toast(past.nothing);
    const onClick = (): void => void undo(id, path).catch(toast).then(refresh);
    toast(words.restored(words.quoted(nameFor(path))), { label: words.undo, onClick });
  }

  return { progress, restore, undo };
}

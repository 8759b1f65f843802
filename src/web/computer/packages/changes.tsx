import type { ReactNode } from 'react';
import type { Watching } from '../../../client/packages.ts';
import type { InstalledPackage } from '../../../packages/source.ts';
import { useCommon } from '../../i18n/common.ts';
import { createStore } from '../../store.ts';
import { Button } from '../../ui/button.tsx';
import { Code, withLine } from '../../ui/code.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Note } from '../../ui/note.tsx';
import { Problem } from '../../ui/problem.tsx';
import { toast } from '../../ui/toast.tsx';
import { usePackageWords } from './words.ts';

interface Change {
  title: string;
  lines: string[];
  /** What is now installed of what was named, or why it failed. */
  outcome?: InstalledPackage[] | Error;
}

const shown = createStore<Change | undefined>(undefined);

/** Counts the changes that have ended. Listing packages is costly, so it is done again only after one. */
export const revision = createStore(0);

export function specOf({ kind, name }: Pick<InstalledPackage, 'kind' | 'name'>): string {
  return `${kind}:${name}`;
}

/** Runs a change with its progress in a dialog. It goes on if that is closed. Gives whether it worked. */
export function useChange() {
  const words = usePackageWords();
  return async (title: string, work: (watching: Watching) => Promise<{ packages: InstalledPackage[] }>) => {
    let change: Change = { title, lines: [] };
    const show = (more: Partial<Change>): boolean => {
      const open = shown.get() === change;
      change = { ...change, ...more };
      if (open) shown.set(change);
      return open;
    };
    shown.set(change);
    const outcome = await work({
      onProgress: (line) => show({ lines: withLine(change.lines, line) }),
    }).then(
      ({ packages }) => packages,
      (error: Error) => error,
    );
    if (!show({ outcome })) toast(outcome instanceof Error ? outcome : words.finished(title));
    revision.set(revision.get() + 1);
    return !(outcome instanceof Error);
  };
}

export function ChangeDialog(): ReactNode {
  const words = usePackageWords();
  const common = useCommon();
  const change = shown.use();
  if (!change) return null;
  const { title, lines, outcome } = change;
  const close = (): void => shown.set(undefined);
  return (
    <Dialog title={title} wide onClose={close}>
      {!outcome && <progress aria-label={title} />}
      {outcome instanceof Error && <Problem error={outcome} />}
      {Array.isArray(outcome) && (
        <div role="status">
          <Note tone="good">
            {outcome.length > 0
              ? words.nowInstalled(outcome.map(({ name, version }) => `${name} ${version}`).join(', '))
              : common.done}
          </Note>
        </div>
      )}
      {lines.length > 0 && <Code text={lines.join('\n')} follow />}
      <Button tone={outcome ? 'primary' : 'plain'} onClick={close}>
        {outcome ? words.dismiss : words.background}
      </Button>
    </Dialog>
  );
}

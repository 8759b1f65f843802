import { type ReactNode, useEffect } from 'react';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Note } from '../../ui/note.tsx';
import { Difference } from './difference.tsx';
import type { Editing } from './use-editing.ts';
import { useViewerWords } from './words.ts';

interface Props {
  theirs: string;
  editing: Editing;
  editable: boolean;
  comparing: boolean;
  setComparing(comparing: boolean): void;
}

export function Conflict({ theirs, editing, editable, comparing, setComparing }: Props): ReactNode {
  const { conflict: words } = useViewerWords();
  useEffect(() => () => setComparing(false), [setComparing]);
  const choices = (small: boolean): ReactNode => (
    <>
      {editable && (
        <Button small={small} onClick={editing.save}>
          {words.mine}
        </Button>
      )}
      <Button small={small} onClick={editing.discard}>
        {words.theirs}
      </Button>
    </>
  );
  return (
    <div role="alert">
      <Note
        tone="warn"
        action={
          <div className="cluster">
            <Button small onClick={() => setComparing(true)}>
              {words.compare}
            </Button>
            {choices(true)}
          </div>
        }
      >
        {words.changed}
      </Note>
      {comparing && (
        <Dialog wide title={words.title} description={words.legend} onClose={() => setComparing(false)}>
          <Difference before={theirs} after={editing.text} />
          <div className="cluster">{choices(false)}</div>
        </Dialog>
      )}
    </div>
  );
}

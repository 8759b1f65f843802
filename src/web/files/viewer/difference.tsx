import { structuredPatch } from 'diff';
import { type ReactNode, useMemo } from 'react';
import { Diff } from '../../ui/code.tsx';
import { Note } from '../../ui/note.tsx';
import { withoutEndings } from './endings.ts';
import { useViewerWords } from './words.ts';

const MOST_CHANGED_LINES = 2000;

export function Difference({ before, after }: { before: string; after: string }): ReactNode {
  const words = useViewerWords();
  const patch = useMemo(
    () =>
      structuredPatch('', '', ended(before), ended(after), '', '', {
        context: 3,
        maxEditLength: MOST_CHANGED_LINES,
      }),
    [before, after],
  );
  if (!patch) return <Note>{words.tooDifferent}</Note>;
  if (patch.hunks.length === 0) return <Note>{words.sameText}</Note>;
  const lines = patch.hunks.flatMap(({ newStart, lines }) => [`@ ${words.line(newStart)}`, ...lines]);
  return <Diff text={lines.join('\n')} />;
}

/** Or a line that is added at the end would show the one before it as changed. */
function ended(text: string): string {
  const plain = withoutEndings(text);
  return plain === '' || plain.endsWith('\n') ? plain : `${plain}\n`;
}

import type { ReactNode } from 'react';
import type { ModelProblem } from '../../../chat/models/diagnose.ts';
import type { ModelVerdict } from '../../../client/index.ts';
import { Note } from '../../ui/note.tsx';
import { useAddingWords } from './adding-words.ts';

export function VerdictNote({
  verdict: { problem, warnings, calls_tools },
}: {
  verdict: ModelVerdict;
}): ReactNode {
  const words = useAddingWords();
  if (problem) return <Failure problem={problem} />;
  if (warnings.length === 0) return <Note tone="good">{calls_tools ? words.callsTools : words.answers}</Note>;
  return (
    <Note tone="warn">
      <b>{words.warned}</b>
      {warnings.map((warning) => (
        <p key={warning} lang="en">
          {warning}
        </p>
      ))}
    </Note>
  );
}

/** The cause in the reader's language, then the daemon's own account of it, with the fix. */
export function Failure({ problem, children }: { problem: ModelProblem; children?: ReactNode }): ReactNode {
  return (
    <Note tone="bad" action={children}>
      <b>{useAddingWords().causes[problem.cause]}</b>
      <p lang="en">{problem.message}</p>
    </Note>
  );
}

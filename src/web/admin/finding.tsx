import type { ReactNode } from 'react';
import type { Finding } from '../../runtime/doctor/findings.ts';
import { Row } from '../ui/list.tsx';
import { Badge } from '../ui/note.tsx';
import { useComputersWords } from './computers-words.ts';

const TONES = { ok: 'good', warning: 'warn', failure: 'bad' } as const;

export function FindingRow({ name, state, detail, fix }: Finding): ReactNode {
  const words = useComputersWords();
  return (
    <Row
      title={<span lang="en">{name.replace(/^./, (letter) => letter.toUpperCase())}</span>}
      badges={<Badge tone={TONES[state]}>{words.findings[state]}</Badge>}
      detail={
        <>
          {[...new Set(detail.split('\n'))].map((line) => (
            <p key={line} lang="en">
              {withCode(line)}
            </p>
          ))}
          {fix && (
            <p>
              <b>{words.fix}</b> <span lang="en">{withCode(fix)}</span>
            </p>
          )}
        </>
      }
    />
  );
}

/** Findings put commands in backticks. */
function withCode(text: string): ReactNode[] {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part));
}

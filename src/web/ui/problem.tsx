import { Component, type ReactNode } from 'react';
import { Link } from 'wouter';
import { ApiError, isApiError } from '../../client/index.ts';
import { useCommon } from '../i18n/common.ts';
import { useProblemWords } from '../i18n/problems.ts';
import { Button } from './button.tsx';
import { Note } from './note.tsx';

/** A refusal by the app itself, whose message is already in the reader's language. */
export class Refusal extends Error {}

export function Problem({ error, onRetry }: { error: Error; onRetry?(): unknown }): ReactNode {
  const common = useCommon();
  const retry = onRetry && (
    <Button small onClick={() => onRetry()}>
      {common.retry}
    </Button>
  );
  return (
    <Note tone="bad" action={retry}>
      <ProblemText error={error} />
    </Note>
  );
}

export function ProblemText({ error }: { error: Error }): ReactNode {
  const words = useProblemWords();
  if (error instanceof Refusal) return error.message;
  const codes: Record<string, string | undefined> = words.codes;
  return (
    <>
      <b>{(error instanceof ApiError && codes[error.code]) || words.other}</b>
      {isApiError(error, 'approval_required') && error.details ? (
        <p>
          <Link href={`/approvals/${error.details.approval_id}`}>{words.review}</Link>
        </p>
      ) : (
        <p lang="en">{error.message.replace(/^[a-z]/, (letter) => letter.toUpperCase())}</p>
      )}
    </>
  );
}

/** Most often a part of the app could not be loaded, because Berth was upgraded or is away. */
export class Boundary extends Component<{ children: ReactNode; fallback?: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return this.props.fallback ?? <Problem error={error} onRetry={() => location.reload()} />;
  }
}

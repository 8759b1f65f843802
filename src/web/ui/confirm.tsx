import { type ReactNode, useEffect } from 'react';
import { useLocation, useSearch } from 'wouter';
import { createStore } from '../store.ts';
import { FormDialog } from './dialog.tsx';

interface Question {
  title: string;
  /** What will follow from it. */
  description?: ReactNode;
  /** The button's words: the verb, never "OK". */
  submit: string;
  danger?: boolean;
  /** A failure is shown in the dialog. */
  action(): Promise<unknown>;
}

const asked = createStore<Question | undefined>(undefined);

/** Asks before something that is hard to undo. */
export function confirm(question: Question): void {
  asked.set(question);
}

export function Confirmations(): ReactNode {
  const question = asked.use();
  const address = `${useLocation()[0]}?${useSearch()}`;
  // It was about the page that has been left, by Back or by the link to an approval.
  useEffect(() => {
    if (address) asked.set(undefined);
  }, [address]);
  if (!question) return null;
  const { action, ...words } = question;
  return (
    <FormDialog
      {...words}
      onSubmit={() => action()}
      onClose={() => asked.get() === question && asked.set(undefined)}
    />
  );
}

import { type ReactNode, useState } from 'react';
import { isApiError } from '../../client/index.ts';
import { useCommon } from '../i18n/common.ts';
import { FormDialog } from '../ui/dialog.tsx';
import { Input } from '../ui/field.tsx';
import { Refusal } from '../ui/problem.tsx';
import styles from './files.module.css';
import { Tree } from './tree.tsx';
import { useFileWords } from './words.ts';

interface Asking {
  title: string;
  onSubmit(answer: string): Promise<unknown>;
  onClose(): void;
}

export function NameDialog({
  name = '',
  onSubmit,
  ...dialog
}: Asking & { submit: string; name?: string }): ReactNode {
  const [words, common] = [useFileWords(), useCommon()];
  async function submit(typed: string): Promise<void> {
    if (/^\.{0,2}$|\//.test(typed)) throw new Refusal(words.badName);
    await onSubmit(typed).catch((error: unknown) => {
      throw isTaken(error) ? new Refusal(words.taken(words.quoted(typed))) : error;
    });
  }
  return (
    <FormDialog {...dialog} onSubmit={(fields) => submit(fields.text('name').trim())}>
      <Input
        label={common.name}
        name="name"
        defaultValue={name}
        verbatim
        autoFocus
        // Typing then keeps the extension.
        onFocus={({ target }) =>
          target.setSelectionRange(0, target.value.replace(/(?<=.)\.[^.]*$/, '').length)
        }
      />
    </FormDialog>
  );
}

export function MoveDialog({ from, onSubmit, ...dialog }: Asking & { from: string }): ReactNode {
  const words = useFileWords();
  const [folder, setFolder] = useState(from);
  async function submit(): Promise<void> {
    if (folder === from) throw new Refusal(words.chooseAnother);
    await onSubmit(folder).catch((error: unknown) => {
      throw isTaken(error) ? new Refusal(words.takenThere) : error;
    });
  }
  return (
    <FormDialog {...dialog} submit={words.moveHere} onSubmit={submit}>
      <div className={styles.picker}>
        <Tree current={folder} onPick={setFolder} />
      </div>
    </FormDialog>
  );
}

export function isTaken(error: unknown): boolean {
  return (
    isApiError(error, 'precondition_failed') ||
    (isApiError(error, 'conflict') && error.details?.exists === true)
  );
}

import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { refresh } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { Button } from './button.tsx';
import styles from './form.module.css';
import { Problem } from './problem.tsx';

export interface Fields {
  /** Empty if there is no such field. */
  text(name: string): string;
  /** For checkboxes. */
  has(name: string): boolean;
  all(name: string): string[];
  reset(): void;
}

export interface FormProps {
  /** The button's words. */
  submit: string;
  danger?: boolean;
  /** The button fills the width. */
  wide?: boolean;
  /** What it throws is shown in the form, which keeps what was typed. Then the page is refreshed. */
  onSubmit(fields: Fields): Promise<unknown>;
  onCancel?(): void;
  children?: ReactNode;
}

export function Form({ submit, danger, wide, onSubmit, onCancel, children }: FormProps): ReactNode {
  const common = useCommon();
  const { mutate, isPending, error } = useMutation({
    mutationFn: onSubmit,
    onSuccess: () => void refresh(),
    gcTime: 0,
  });
  return (
    <form
      className="stack"
      method="post"
      onSubmit={(event) => {
        event.preventDefault();
        // React passes it on through a dialog, to the form that the dialog was opened from.
        event.stopPropagation();
        if (!isPending) mutate(fieldsOf(event.currentTarget));
      }}
    >
      {children}
      {error && <Problem error={error} />}
      <div className={styles.actions} data-wide={wide} data-end={Boolean(onCancel)}>
        {onCancel && <Button onClick={onCancel}>{common.cancel}</Button>}
        <Button type="submit" tone={danger ? 'danger' : 'primary'} busy={isPending}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

function fieldsOf(form: HTMLFormElement): Fields {
  const data = new FormData(form);
  return {
    text: (name) => String(data.get(name) ?? ''),
    has: (name) => data.has(name),
    all: (name) => data.getAll(name).map(String),
    reset: () => form.reset(),
  };
}

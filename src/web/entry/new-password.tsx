import type { ReactNode } from 'react';
import { Input } from '../ui/field.tsx';
import type { Fields } from '../ui/form.tsx';
import { Refusal } from '../ui/problem.tsx';
import { useEntryWords } from './words.ts';

/** Asked for twice, since it is typed blind. */
export function NewPassword({ label }: { label: string }): ReactNode {
  const words = useEntryWords();
  const field = { type: 'password', autoComplete: 'new-password' };
  return (
    <>
      <Input label={label} hint={words.passwordHint} name="password" minLength={8} {...field} />
      <Input label={words.again} name="again" {...field} />
    </>
  );
}

/** Gives a way to read it from the form, which refuses two that differ. */
export function useNewPassword(): (fields: Fields) => string {
  const words = useEntryWords();
  return ({ text }) => {
    if (text('password') !== text('again')) throw new Refusal(words.differ);
    return text('password');
  };
}

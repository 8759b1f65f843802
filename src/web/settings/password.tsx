import { type ReactNode, useState } from 'react';
import { berth } from '../api.ts';
import { useEntryWords } from '../entry/words.ts';
import { useCommon } from '../i18n/common.ts';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Input } from '../ui/field.tsx';
import type { Fields } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { Refusal } from '../ui/problem.tsx';
import { toast } from '../ui/toast.tsx';
import { useSettingsWords } from './words/general.ts';

export function Password(): ReactNode {
  const [words, entry, common] = [useSettingsWords(), useEntryWords(), useCommon()];
  const { user } = useSession();
  const [open, setOpen] = useState(false);
  async function change({ text }: Fields): Promise<void> {
    if (text('password') !== text('again')) throw new Refusal(entry.differ);
    await berth.changePassword(text('current'), text('password'));
    toast(words.passwordChanged);
  }
  return (
    <Section
      title={common.password}
      description={words.passwordLead}
      actions={<Button onClick={() => setOpen(true)}>{words.changePassword}</Button>}
    >
      {open && (
        <FormDialog
          title={words.changePassword}
          submit={common.save}
          onSubmit={change}
          onClose={() => setOpen(false)}
        >
          {/* It tells a password manager which entry to update. */}
          <input hidden readOnly autoComplete="username" value={user.username} />
          <Input
            label={words.currentPassword}
            name="current"
            type="password"
            autoComplete="current-password"
          />
          <Input
            label={words.newPassword}
            hint={entry.passwordHint}
            name="password"
            type="password"
            minLength={8}
            autoComplete="new-password"
          />
          <Input label={entry.again} name="again" type="password" autoComplete="new-password" />
        </FormDialog>
      )}
    </Section>
  );
}

import { type ReactNode, useState } from 'react';
import { berth } from '../api.ts';
import { NewPassword, useNewPassword } from '../entry/new-password.tsx';
import { useCommon } from '../i18n/common.ts';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Input } from '../ui/field.tsx';
import type { Fields } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { toast } from '../ui/toast.tsx';
import { useSettingsWords } from './words/general.ts';

export function Password(): ReactNode {
  const [words, common] = [useSettingsWords(), useCommon()];
  const { user } = useSession();
  const [open, setOpen] = useState(false);
  const passwordIn = useNewPassword();
  async function change(fields: Fields): Promise<void> {
    await berth.changePassword(fields.text('current'), passwordIn(fields));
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
          <NewPassword label={words.newPassword} />
        </FormDialog>
      )}
    </Section>
  );
}

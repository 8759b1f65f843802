import { customAlphabet } from 'nanoid';
import { type ReactNode, useState } from 'react';
import type { Role } from '../../../core/roles.ts';
import type { User } from '../../../policy/principal.ts';
import { berth } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { Button } from '../../ui/button.tsx';
import { Code } from '../../ui/code.tsx';
import { Dialog, FormDialog } from '../../ui/dialog.tsx';
import { Input } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import { notePending } from '../pending.tsx';
import { GroupField, RoleField } from './fields.tsx';
import { usePeopleWords } from './words.ts';

export interface AccountProps {
  user: User;
  onClose(): void;
}

// Without the characters that are misread.
const fourCharacters = customAlphabet('abcdefghjkmnpqrstuvwxyz23456789', 4);

export function AddAccount({ onClose }: Pick<AccountProps, 'onClose'>): ReactNode {
  const words = usePeopleWords();
  const common = useCommon();
  return (
    <FormDialog
      title={words.addAccount}
      description={words.addLead}
      submit={common.add}
      onClose={onClose}
      onSubmit={({ text }) =>
        berth.users.create({
          username: text('username').trim(),
          password: text('password') || undefined,
          role: text('role') as Role,
          group: text('group'),
        })
      }
    >
      <Input name="username" label={common.username} hint={words.usernameHint} maxLength={32} verbatim />
      <Input
        name="password"
        label={common.password}
        hint={words.passwordHint}
        minLength={8}
        optional
        verbatim
      />
      <RoleField />
      <GroupField />
    </FormDialog>
  );
}

export function Rename({ user: { username }, onClose }: AccountProps): ReactNode {
  const words = usePeopleWords();
  const common = useCommon();
  return (
    <FormDialog
      title={`${common.rename} ${username}`}
      description={words.renameLead}
      submit={common.rename}
      onClose={onClose}
      onSubmit={({ text }) =>
        berth.users.update(username, { username: text('username').trim() }).then(notePending)
      }
    >
      <Input
        name="username"
        label={common.username}
        hint={words.usernameHint}
        defaultValue={username}
        maxLength={32}
        verbatim
      />
    </FormDialog>
  );
}

export function ChangeRole({ user, onClose }: AccountProps): ReactNode {
  const words = usePeopleWords();
  return (
    <FormDialog
      title={words.roleOf(user.username)}
      description={words.roleLead}
      submit={useCommon().save}
      onClose={onClose}
      onSubmit={({ text }) =>
        berth.users.update(user.username, { role: text('role') as Role }).then(notePending)
      }
    >
      <RoleField initial={user.role} noAdmin={user.group_chat !== undefined} />
    </FormDialog>
  );
}

export function ResetPassword({ user: { username }, onClose }: AccountProps): ReactNode {
  const words = usePeopleWords();
  const common = useCommon();
  const [suggested] = useState(() => Array.from({ length: 4 }, () => fourCharacters()).join('-'));
  const [saved, setSaved] = useState<string>();
  return (
    <Dialog
      title={words.passwordOf(username)}
      description={saved ? words.passwordSet : words.resetLead}
      onClose={onClose}
    >
      {saved ? (
        <>
          <Code text={saved} copy />
          <Button tone="primary" autoFocus onClick={onClose}>
            {common.done}
          </Button>
        </>
      ) : (
        <Form
          submit={words.resetPassword}
          onCancel={onClose}
          onSubmit={async ({ text }) => {
            await berth.users.resetPassword(username, text('password'));
            setSaved(text('password'));
          }}
        >
          <Input
            name="password"
            label={common.password}
            hint={words.passwordHint}
            defaultValue={suggested}
            minLength={8}
            verbatim
          />
        </Form>
      )}
    </Dialog>
  );
}

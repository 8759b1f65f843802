import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { UserWithGroups } from '../../../accounts/accounts.ts';
import { berth } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Form } from '../../ui/form.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { useGroups } from '../lists.ts';
import { Choices, Fieldset } from '../parts.tsx';
import { notePending } from '../pending.tsx';
import type { AccountProps } from './account-dialogs.tsx';
import { GroupField } from './fields.tsx';
import { usePeopleWords } from './words.ts';

export function ChangeGroup({ user: { username }, onClose }: AccountProps): ReactNode {
  const words = usePeopleWords();
  const account = useQuery({
    queryKey: ['admin', 'user', username],
    queryFn: () => berth.users.get(username),
    gcTime: 0,
  });
  return (
    <Dialog title={words.groupOf(username)} description={words.groupLead} onClose={onClose}>
      <Loaded query={account}>{(user) => <GroupForm user={user} onClose={onClose} />}</Loaded>
    </Dialog>
  );
}

function GroupForm({ user, onClose }: { user: UserWithGroups; onClose(): void }): ReactNode {
  const words = usePeopleWords();
  const [group, setGroup] = useState(user.group);
  // Without their present group, so that a move to a tighter one leaves no way back unasked.
  const [chosen, setChosen] = useState(user.allowed_groups.filter((name) => name !== user.group));
  const others = (useGroups().data ?? []).flatMap(({ name }) =>
    name === group ? [] : [[name, name] as const],
  );
  const save = async () => {
    const allowed_groups = chosen.some((name) => name !== group) ? [...new Set([group, ...chosen])] : [];
    notePending(await berth.users.update(user.username, { group, allowed_groups }));
    onClose();
  };
  return (
    <Form submit={useCommon().save} onSubmit={save} onCancel={onClose}>
      <GroupField initial={user.group} onChange={setGroup} />
      {user.group_chat === undefined && (
        <Fieldset legend={words.maySwitch} hint={words.maySwitchHint}>
          <Choices options={Object.fromEntries(others)} chosen={chosen} onChange={setChosen} />
        </Fieldset>
      )}
    </Form>
  );
}

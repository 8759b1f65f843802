import { MailPlus, UserPlus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ListedUser } from '../../../accounts/users.ts';
import { useCommon } from '../../i18n/common.ts';
import { Button } from '../../ui/button.tsx';
import { Input } from '../../ui/field.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { LongList } from '../../ui/more.tsx';
import { Section } from '../../ui/page.tsx';
import { useUsers } from '../lists.ts';
import { useAdminWords } from '../words.ts';
import { AddAccount } from './account-dialogs.tsx';
import { InviteDialog, Invites } from './invites.tsx';
import { Pairings } from './pairings.tsx';
import { Person } from './person.tsx';
import { usePeopleWords } from './words.ts';

export function People(): ReactNode {
  const words = usePeopleWords();
  const common = useCommon();
  const [open, setOpen] = useState<'invite' | 'add'>();
  const [search, setSearch] = useState('');
  const close = () => setOpen(undefined);
  const matches = ({ username, role, group, made_by_app }: ListedUser) =>
    [username, common.roles[role], group, made_by_app]
      .join('\n')
      .toLowerCase()
      .includes(search.trim().toLowerCase());
  const actions = (
    <>
      <Button icon={UserPlus} onClick={() => setOpen('add')}>
        {words.addAccount}
      </Button>
      <Button icon={MailPlus} tone="primary" onClick={() => setOpen('invite')}>
        {words.invite}
      </Button>
    </>
  );
  return (
    <>
      <Section title={useAdminWords().people} description={words.lead} actions={actions}>
        <Input
          bare
          verbatim
          type="search"
          label={common.search}
          placeholder={words.search}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        <Loaded query={useUsers()}>
          {(users) => (
            <LongList empty={words.noMatch}>
              {users
                .filter(matches)
                .sort((a, b) => Number(Boolean(a.made_by_app)) - Number(Boolean(b.made_by_app)))
                .map((user) => (
                  <Person key={user.id} user={user} />
                ))}
            </LongList>
          )}
        </Loaded>
      </Section>
      <Invites />
      <Pairings />
      {open === 'invite' && <InviteDialog onClose={close} />}
      {open === 'add' && <AddAccount onClose={close} />}
    </>
  );
}

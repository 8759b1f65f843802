import { UserRound, UsersRound } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import type { Membership, MembershipChange } from '../../../sharing/parts.ts';
import type { Access } from '../../../sharing/spaces.ts';
import { refresh, useAction } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { confirm } from '../../ui/confirm.tsx';
import { Input, Select } from '../../ui/field.tsx';
import { type Fields, Form } from '../../ui/form.tsx';
import { Row } from '../../ui/list.tsx';
import { LongList } from '../../ui/more.tsx';
import { Card } from '../../ui/page.tsx';
import styles from '../admin.module.css';
import { useUsers } from '../lists.ts';
import { Columns } from '../parts.tsx';
import { notePending } from '../pending.tsx';
import { type Change, EVERYONE, takesAway } from './access.ts';
import { useFolderWords } from './words.ts';

interface Props {
  members: Membership[];
  /** Nobody can be given write access. */
  readOnly?: boolean;
  /** It is mounted in computers, which a loss of access restarts. */
  restarts?: boolean;
  save(change: Change): Promise<MembershipChange>;
}

export function Members({ members, readOnly, restarts, save }: Props): ReactNode {
  const words = useFolderWords();
  const common = useCommon();
  const suggestions = useId();
  const users = useUsers().data ?? [];
  const levels = readOnly ? { read: common.access.read } : common.access;
  const named = members.filter(({ user }) => user !== EVERYONE);

  const request = async (change: Change) => {
    const action = () => save(change).then(notePending).then(refresh);
    const madeByApp = users.some(({ username, made_by_app }) => username === change.user && made_by_app);
    if (!restarts || !takesAway(members, change, madeByApp)) return action();
    const isEveryone = change.user === EVERYONE;
    return confirm({
      title: words.reduceTitle(isEveryone ? words.everyone.toLowerCase() : change.user),
      description: isEveryone ? words.restartsAll : words.restartsOne(change.user),
      submit: words.reduce,
      danger: true,
      action,
    });
  };
  const { mutate, isPending, variables } = useAction(request);
  const add = async ({ text, reset }: Fields) => {
    await request({ user: text('user').trim().toLowerCase(), access: text('access') as Access });
    reset();
  };
  const choice = (user: string, name: string, none: string) => {
    const access =
      isPending && variables.user === user
        ? variables.access
        : members.find((each) => each.user === user)?.access;
    return (
      <Select
        bare
        className={styles.access}
        label={words.accessOf(name)}
        options={{ ...levels, '': none }}
        value={access ?? ''}
        onChange={({ target }) => mutate({ user, access: (target.value as Access) || null })}
      />
    );
  };

  return (
    <>
      <LongList>
        {[
          <Row key={EVERYONE} icon={UsersRound} title={words.everyone} detail={words.everyoneLead}>
            {choice(EVERYONE, words.everyone, words.noAccess)}
          </Row>,
          ...named.map(({ user }) => (
            <Row key={user} icon={UserRound} title={user}>
              {choice(user, user, common.remove)}
            </Row>
          )),
        ]}
      </LongList>
      <Card>
        <Form submit={common.add} onSubmit={add}>
          <Columns>
            <Input
              name="user"
              label={words.addPerson}
              placeholder={common.username}
              list={suggestions}
              verbatim
            />
            <Select name="access" label={words.access} options={levels} />
          </Columns>
          <datalist id={suggestions}>
            {users.map(
              ({ username }) =>
                !named.some(({ user }) => user === username) && <option key={username} value={username} />,
            )}
          </datalist>
        </Form>
      </Card>
    </>
  );
}

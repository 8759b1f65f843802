import { Blocks, MessagesSquare, UserRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ListedUser } from '../../../accounts/users.ts';
import { berth, useAction } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { useSession } from '../../session.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Row } from '../../ui/list.tsx';
import { Actions } from '../../ui/menu.tsx';
import { Badge } from '../../ui/note.tsx';
import { toast } from '../../ui/toast.tsx';
import { facts } from '../lists.ts';
import { notePending } from '../pending.tsx';
import { useAdminWords } from '../words.ts';
import { ChangeRole, Rename, ResetPassword } from './account-dialogs.tsx';
import { ChangeGroup } from './change-group.tsx';
import { usePeopleWords } from './words.ts';

const DIALOGS = { rename: Rename, role: ChangeRole, group: ChangeGroup, password: ResetPassword };

export function Person({ user }: { user: ListedUser }): ReactNode {
  const words = usePeopleWords();
  const admin = useAdminWords();
  const common = useCommon();
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const { username, role, group, active, made_by_app } = user;
  const isMe = useSession().user.id === user.id;
  const isChat = user.group_chat !== undefined;
  const setActive = (active: boolean) => berth.users.update(username, { active }).then(notePending);
  const activate = useAction(() => setActive(true));
  const signOut = () =>
    confirm({
      title: words.signOutTitle(username),
      description: words.signOutLead,
      submit: words.signOut,
      action: () => berth.signIns.endAll(username).then(() => toast(words.signedOut(username))),
    });
  const deactivate = () =>
    confirm({
      title: words.deactivateTitle(username),
      description: words.deactivateLead,
      submit: words.deactivate,
      danger: true,
      action: () => setActive(false),
    });
  const remove = () =>
    confirm({
      title: admin.deleteTitle(username),
      description: made_by_app ? `${words.deleteLead} ${words.comesBack}` : words.deleteLead,
      submit: common.delete,
      danger: true,
      action: () => berth.users.delete(username).then(notePending),
    });
  const Open = open && DIALOGS[open];
  return (
    <Row
      icon={isChat ? MessagesSquare : made_by_app ? Blocks : UserRound}
      title={username}
      detail={facts(common.roles[role], words.inGroup(group))}
      badges={
        <>
          {isMe && <Badge tone="accent">{words.you}</Badge>}
          {isChat && <Badge>{words.groupChat}</Badge>}
          {made_by_app && <Badge>{words.madeBy(made_by_app)}</Badge>}
          {!active && <Badge tone="warn">{words.deactivated}</Badge>}
        </>
      }
    >
      <Actions
        name={username}
        items={[
          { label: common.rename, onSelect: () => setOpen('rename') },
          { label: words.changeRole, onSelect: () => setOpen('role') },
          { label: words.changeGroup, onSelect: () => setOpen('group') },
          !isChat && { label: words.resetPassword, onSelect: () => setOpen('password') },
          !isChat && active && { label: words.signOut, onSelect: signOut },
          !active && { label: words.activate, onSelect: () => activate.mutate() },
          active && !isMe && { label: words.deactivate, danger: true, onSelect: deactivate },
          !isMe && { label: common.delete, danger: true, onSelect: remove },
        ]}
      />
      {Open && <Open user={user} onClose={() => setOpen(undefined)} />}
    </Row>
  );
}

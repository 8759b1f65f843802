import { useQuery } from '@tanstack/react-query';
import { Crown, Eye, Pencil, UserMinus, UserRound } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { useLocation } from 'wouter';
import type { Membership } from '../../sharing/parts.ts';
import type { Project } from '../../sharing/projects.ts';
import { berth, useAction } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { useSession } from '../session.tsx';
import { confirm } from '../ui/confirm.tsx';
import { Input, Select } from '../ui/field.tsx';
import { type Fields, Form } from '../ui/form.tsx';
import { List, Row } from '../ui/list.tsx';
import { Actions } from '../ui/menu.tsx';
import { Badge } from '../ui/note.tsx';
import { Card, Section } from '../ui/page.tsx';
import { Refusal } from '../ui/problem.tsx';
import { toast } from '../ui/toast.tsx';
import { useProjectWords } from './words.ts';

export function Sharing({ project }: { project: Project }): ReactNode {
  const [words, common] = [useProjectWords(), useCommon()];
  const { user, canWrite } = useSession();
  const manages = canWrite && project.access === 'write';
  return (
    <div className="stack">
      <Section title={words.members} description={words.membersLead}>
        <List>
          {project.members.map((member) => {
            const [isOwner, isMe] = [member.user === project.owner, member.user === user.username];
            return (
              <Row
                key={member.user}
                icon={UserRound}
                title={member.user}
                badges={isMe && <Badge>{words.you}</Badge>}
                detail={isOwner ? words.owner : common.access[member.access]}
              >
                {manages && !isOwner && !isMe && <MemberActions project={project} member={member} />}
              </Row>
            );
          })}
        </List>
      </Section>
      {manages && <Share project={project} />}
    </div>
  );
}

function useSetMember(
  project: Project,
): (user: string, access: Membership['access'] | null) => Promise<void> {
  const words = useProjectWords();
  return async (user, access) => {
    const { pending } = await berth.projects.setMember(project, user, access);
    if (pending.length > 0) toast(words.pending(pending.map((each) => each.user).join(', ')));
  };
}

function MemberActions({
  project,
  member: { user, access },
}: {
  project: Project;
  member: Membership;
}): ReactNode {
  const [words, common] = [useProjectWords(), useCommon()];
  const [, navigate] = useLocation();
  const setMember = useSetMember(project);
  const grant = useAction(() => setMember(user, 'write'));
  const own = project.owner === useSession().user.username;
  const revoke = (title: string, submit: string, left: 'read' | null): void =>
    confirm({
      title,
      description: words.restarts(user),
      submit,
      danger: true,
      action: () => setMember(user, left),
    });
  const handOver = (): void =>
    confirm({
      title: words.handOverTitle(user),
      description: words.handOverLead,
      submit: words.handOver,
      action: async () =>
        navigate(`/${(await berth.projects.update(project, { owner: user })).path}/sharing`, {
          replace: true,
        }),
    });
  return (
    <Actions
      name={user}
      items={[
        access === 'read'
          ? { label: words.letEdit, icon: Pencil, onSelect: () => grant.mutate() }
          : {
              label: words.makeReadOnly,
              icon: Eye,
              onSelect: () => revoke(words.readOnlyTitle(user), words.makeReadOnly, 'read'),
            },
        own && { label: words.handOver, icon: Crown, onSelect: handOver },
        {
          label: common.remove,
          icon: UserMinus,
          danger: true,
          onSelect: () => revoke(words.removeTitle(user), common.remove, null),
        },
      ]}
    />
  );
}

function Share({ project }: { project: Project }): ReactNode {
  const [words, common, id] = [useProjectWords(), useCommon(), useId()];
  const setMember = useSetMember(project);
  const people = useQuery({ queryKey: ['people'], queryFn: () => berth.people() }).data?.usernames ?? [];
  const isMember = (name: string): boolean => project.members.some(({ user }) => user === name);

  async function share({ text, reset }: Fields): Promise<void> {
    const user = text('user').trim().toLowerCase();
    // Or this form would be a way to take access away with no warning.
    if (isMember(user)) throw new Refusal(words.already(user));
    await setMember(user, text('access') === 'write' ? 'write' : 'read');
    reset();
  }
  return (
    <Card>
      <h2>{words.shareWith}</h2>
      <Form submit={words.share} onSubmit={share}>
        <Input label={common.username} name="user" list={id} verbatim />
        <datalist id={id}>
          {people.map((name) => !isMember(name) && <option key={name} value={name} />)}
        </datalist>
        <Select label={words.access} name="access" options={common.access} />
      </Form>
    </Card>
  );
}

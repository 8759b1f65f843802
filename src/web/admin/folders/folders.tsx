import { useQuery } from '@tanstack/react-query';
import { ArrowLeft, Brain, Folder, FolderPlus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, Redirect, useLocation } from 'wouter';
import type { Membership } from '../../../sharing/parts.ts';
import { berth, refresh } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { Button } from '../../ui/button.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Input } from '../../ui/field.tsx';
import type { Fields } from '../../ui/form.tsx';
import { List, Row } from '../../ui/list.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { LongList } from '../../ui/more.tsx';
import { Badge } from '../../ui/note.tsx';
import { Empty, Section } from '../../ui/page.tsx';
import { notePending } from '../pending.tsx';
import { useAdminWords } from '../words.ts';
import { EVERYONE } from './access.ts';
import { Members } from './members.tsx';
import { useFolderWords } from './words.ts';

const NAMED_MEMBERS = 6;

export function Folders(): ReactNode {
  const words = useFolderWords();
  const common = useCommon();
  const [, navigate] = useLocation();
  const [adding, setAdding] = useState(false);
  const make = async ({ text }: Fields) => {
    const { id } = await berth.folders.create(text('name').trim());
    await refresh();
    navigate(`/admin/folders/${id}`);
  };
  const summary = (members: Membership[]) => {
    const names = members
      .slice(0, NAMED_MEMBERS)
      .map(({ user }) => (user === EVERYONE ? words.everyone : user));
    const more = members.length - names.length;
    return (names.join(', ') || words.nobody) + (more > 0 ? ` +${more}` : '');
  };
  const add = (
    <Button tone="primary" icon={FolderPlus} onClick={() => setAdding(true)}>
      {words.add}
    </Button>
  );
  return (
    <Section title={useAdminWords().folders} description={words.lead} actions={add}>
      <Loaded query={useFolders()}>
        {({ folders }) => (
          <LongList empty={<Empty icon={Folder} title={words.none} description={words.noneLead} />}>
            {folders.map(({ id, name, members, link }) => (
              <Row
                key={id}
                icon={Folder}
                title={name}
                href={`/admin/folders/${id}`}
                detail={summary(members)}
                badges={link && <Badge>{words.linked}</Badge>}
              />
            ))}
          </LongList>
        )}
      </Loaded>
      <List>
        {[
          <Row
            key="memory"
            icon={Brain}
            title={words.memory}
            href="/admin/folders/memory"
            detail={words.memoryLead}
          />,
        ]}
      </List>
      {adding && (
        <FormDialog
          title={words.add}
          description={words.addLead}
          submit={common.add}
          onSubmit={make}
          onClose={() => setAdding(false)}
        >
          <Input name="name" label={common.name} autoComplete="off" />
        </FormDialog>
      )}
    </Section>
  );
}

export function FolderPage({ id }: { id: string }): ReactNode {
  const words = useFolderWords();
  const admin = useAdminWords();
  const common = useCommon();
  return (
    <Loaded query={useFolders()}>
      {({ folders }) => {
        const folder = folders.find((each) => each.id === id);
        if (!folder) return <Redirect to="/admin/folders" replace />;
        const { name, path, members, link } = folder;
        const remove = () =>
          confirm({
            title: admin.deleteTitle(name),
            description: `${link ? words.unlinkLead : words.deleteLead} ${words.restartsAll}`,
            submit: common.delete,
            danger: true,
            action: () => berth.folders.delete(name).then(notePending),
          });
        const actions = (
          <>
            <Back />
            <Button icon={Trash2} onClick={remove}>
              {common.delete}
            </Button>
          </>
        );
        return (
          <Section
            title={name}
            description={link ? words.linkedTo(path, link.host_path) : words.foundAt(path)}
            actions={actions}
          >
            <Members
              members={members}
              readOnly={link?.writable === false}
              restarts
              save={({ user, access }) => berth.folders.setMember(name, user, access)}
            />
          </Section>
        );
      }}
    </Loaded>
  );
}

export function MemoryPage(): ReactNode {
  const words = useFolderWords();
  const query = useQuery({ queryKey: ['admin', 'memory'], queryFn: () => berth.sharedMemory.members() });
  return (
    <Section
      title={words.memory}
      description={`${words.memoryLead} ${words.memoryGroups}`}
      actions={<Back />}
    >
      <Loaded query={query}>
        {({ members }) => (
          <Members
            members={members}
            save={({ user, access }) => berth.sharedMemory.setMember(user, access)}
          />
        )}
      </Loaded>
    </Section>
  );
}

function Back(): ReactNode {
  return (
    <Button asChild icon={ArrowLeft}>
      <Link href="/admin/folders">{useCommon().back}</Link>
    </Button>
  );
}

function useFolders() {
  return useQuery({ queryKey: ['admin', 'folders'], queryFn: () => berth.folders.list() });
}

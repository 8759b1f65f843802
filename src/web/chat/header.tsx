import { History, Layers, Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useLocation } from 'wouter';
import type { Conversation } from '../../client/index.ts';
import { LIMITS } from '../../core/limits.ts';
import { berth } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { Dialog, FormDialog } from '../ui/dialog.tsx';
import { Input } from '../ui/field.tsx';
import { Actions } from '../ui/menu.tsx';
import { useTitle } from '../ui/page.tsx';
import styles from './chat.module.css';
import { ConversationList } from './conversation-list.tsx';
import { useChatWords } from './words.ts';

export function Header({ conversation }: { conversation?: Conversation }): ReactNode {
  const words = useChatWords();
  const [listing, setListing] = useState(false);
  const title = conversation ? conversation.title || words.untitled : words.chat;
  const project = conversation?.project;
  useTitle(title);
  return (
    <div className={styles.header} data-new={!conversation}>
      <IconButton
        icon={History}
        label={words.conversations}
        className={styles.opener}
        onClick={() => setListing(true)}
      />
      <h1 className="one-line">{title}</h1>
      {project && (
        <Button asChild small tone="ghost" icon={Layers} className={styles.project}>
          <Link href={`/${project}`}>
            <span className="one-line">{project.split('/').at(-1)}</span>
          </Link>
        </Button>
      )}
      {conversation && <Manage id={conversation.id} title={title} />}
      {listing && (
        <Dialog title={words.conversations} onClose={() => setListing(false)}>
          <ConversationList onPick={() => setListing(false)} />
        </Dialog>
      )}
    </div>
  );
}

function Manage({ id, title }: { id: string; title: string }): ReactNode {
  const [words, common] = [useChatWords(), useCommon()];
  const [, navigate] = useLocation();
  const [renaming, setRenaming] = useState(false);
  const remove = (): void =>
    confirm({
      title: words.deleteTitle,
      description: words.deleteLead,
      submit: common.delete,
      danger: true,
      action: () => berth.conversations.delete(id).then(() => navigate('/chat', { replace: true })),
    });
  return (
    <>
      <Actions
        name={title}
        items={[
          { label: common.rename, icon: Pencil, onSelect: () => setRenaming(true) },
          { label: common.delete, icon: Trash2, danger: true, onSelect: remove },
        ]}
      />
      {renaming && (
        <FormDialog
          title={common.rename}
          submit={common.save}
          onSubmit={({ text }) => berth.conversations.update(id, { title: text('title') })}
          onClose={() => setRenaming(false)}
        >
          <Input label={words.title} name="title" defaultValue={title} maxLength={LIMITS.titleCharacters} />
        </FormDialog>
      )}
    </>
  );
}

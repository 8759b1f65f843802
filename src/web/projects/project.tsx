import { useQuery } from '@tanstack/react-query';
import { LogOut, Pencil, Trash2 } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useLocation } from 'wouter';
import type { Project } from '../../sharing/projects.ts';
import { berth } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { useSession } from '../session.tsx';
import { confirm } from '../ui/confirm.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Loading } from '../ui/loading.tsx';
import { Actions } from '../ui/menu.tsx';
import { Page, Tabs } from '../ui/page.tsx';
import { ProjectFields, Standing } from './parts.tsx';
import styles from './project.module.css';
import { Sharing } from './sharing.tsx';
import { useProjectWords } from './words.ts';

const FileBrowser = lazy(async () => ({ default: (await import('../files/browser.tsx')).FileBrowser }));
const ProjectChat = lazy(async () => ({ default: (await import('../chat/project-chat.tsx')).ProjectChat }));

export function ProjectPage({
  owner,
  slug,
  part,
}: {
  owner: string;
  slug: string;
  part?: string;
}): ReactNode {
  const words = useProjectWords();
  const query = useQuery({
    queryKey: ['projects', owner, slug],
    queryFn: () => berth.projects.get({ owner, slug }),
  });
  const project = query.error ? undefined : query.data;
  const about = project && (
    <>
      <Standing project={project} /> <span className={styles.description}>{project.description}</span>
    </>
  );
  return (
    <Page
      fill
      title={project?.name ?? words.title}
      description={about}
      actions={project && <Manage project={project} />}
    >
      <Loaded query={query}>
        {(project) => {
          const at = `/${project.path}`;
          return (
            <>
              <Tabs
                label={words.parts}
                tabs={{ [at]: words.files, [`${at}/chat`]: words.chat, [`${at}/sharing`]: words.sharing }}
              />
              <div className={part ? styles.part : styles.files}>
                <Suspense fallback={<Loading />}>
                  {!part && <FileBrowser root={project.path} />}
                  {part === 'chat' && <ProjectChat path={project.path} />}
                  {part === 'sharing' && <Sharing project={project} />}
                </Suspense>
              </div>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Manage({ project }: { project: Project }): ReactNode {
  const [words, common] = [useProjectWords(), useCommon()];
  const { user, canWrite } = useSession();
  const [, navigate] = useLocation();
  const [editing, setEditing] = useState(false);
  const own = project.owner === user.username;
  const ask = (title: string, description: string, submit: string, action: () => Promise<unknown>): void =>
    confirm({
      title,
      description,
      submit,
      danger: true,
      action: () => action().then(() => navigate('/projects', { replace: true })),
    });
  const remove = (): void =>
    ask(words.deleteTitle(project.name), words.deleteLead, common.delete, () =>
      berth.projects.delete(project),
    );
  const leave = (): void =>
    ask(words.leaveTitle(project.name), words.leaveLead, words.leave, () =>
      berth.projects.setMember(project, user.username, null),
    );
  return (
    <>
      <Actions
        name={project.name}
        items={[
          canWrite &&
            project.access === 'write' && {
              label: words.edit,
              icon: Pencil,
              onSelect: () => setEditing(true),
            },
          canWrite && own && { label: common.delete, icon: Trash2, danger: true, onSelect: remove },
          !own && { label: words.leave, icon: LogOut, danger: true, onSelect: leave },
        ]}
      />
      {editing && (
        <FormDialog
          title={words.edit}
          submit={common.save}
          onSubmit={({ text }) =>
            berth.projects.update(project, { name: text('name'), description: text('description') })
          }
          onClose={() => setEditing(false)}
        >
          <ProjectFields project={project} />
        </FormDialog>
      )}
    </>
  );
}

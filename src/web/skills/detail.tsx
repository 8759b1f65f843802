import { ArrowLeft, History, SearchX, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Skill } from '../../skills/skill.ts';
import { berth, useAction } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { useFormat } from '../i18n/format.ts';
import { useSession } from '../session.tsx';
import { useShellWords } from '../shell/words.ts';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Actions } from '../ui/menu.tsx';
import { Note } from '../ui/note.tsx';
import { Empty, Page } from '../ui/page.tsx';
import { toast } from '../ui/toast.tsx';
import { SkillBadges } from './badges.tsx';
import { Dependencies } from './dependencies.tsx';
import { SkillOverview } from './overview.tsx';
import { skillLink, usePrevious, useSkills, useWritableScopes } from './skills.ts';
import { useSkillWords } from './words.ts';

export function SkillDetail(): ReactNode {
  const [words, shell, query] = [useSkillWords(), useShellWords(), useSkills()];
  const { canWrite } = useSession();
  // By the whole address, since the router decodes only some of what an id may hold.
  const skill = query.data?.skills.find((each) => skillLink(each) === location.pathname.replace(/\/$/, ''));
  const back = (
    <Button asChild icon={ArrowLeft}>
      <Link href="/skills">{words.all}</Link>
    </Button>
  );
  if (!skill) {
    return (
      <Page title={shell.skills} actions={back}>
        <Loaded query={query}>{() => <Empty icon={SearchX} title={words.gone} />}</Loaded>
      </Page>
    );
  }
  const { id, description, problem, shadowed_by, source } = skill;
  const winner = query.data?.skills.find(({ path }) => path === shadowed_by);
  return (
    <Page
      title={id}
      actions={
        <>
          {back}
          <Changes {...skill} />
        </>
      }
    >
      <div className="stack">
        <div className="cluster">
          <SkillBadges {...skill} />
        </div>
        {description && <p>{description}</p>}
        {source && (
          <small>
            {[source.url, source.path, source.ref, source.commit.slice(0, 8)].filter(Boolean).join(' · ')}
          </small>
        )}
        {problem && (
          <Note tone="bad">
            <b>{words.brokenLead}</b>
            <p lang="en">{problem}</p>
          </Note>
        )}
        {winner && (
          <Note tone="warn">
            {words.shadowedLead} <Link href={skillLink(winner)}>{words.seeWinner}</Link>
          </Note>
        )}
      </div>
      {canWrite && !problem && !shadowed_by && <Dependencies id={id} />}
      <SkillOverview {...skill} />
    </Page>
  );
}

function Changes(skill: Skill): ReactNode {
  const { id } = skill;
  const [words, common, format] = [useSkillWords(), useCommon(), useFormat()];
  const [, navigate] = useLocation();
  const scope = useWritableScopes().find((each) => each === skill.scope);
  const earlier = usePrevious().data?.previous.find((each) => skillLink(each) === skillLink(skill));
  const restore = useAction(async () => {
    if (scope) toast(words.restored((await berth.skills.restore(scope, id)).id));
  });
  if (!scope) return null;
  const askToDelete = (): void =>
    confirm({
      title: words.deleteNamed(id),
      description: words.deleteLead[scope],
      submit: common.delete,
      danger: true,
      async action() {
        await berth.skills.delete(scope, id);
        navigate('/skills', { replace: true });
        toast(words.deleted(id), { label: words.restore, onClick: () => restore.mutate() });
      },
    });
  return (
    <Actions
      name={id}
      items={[
        earlier && {
          label: words.goBack(format.relative(earlier.at)),
          icon: History,
          onSelect: () => restore.mutate(),
        },
        { label: common.delete, icon: Trash2, danger: true, onSelect: askToDelete },
      ]}
    />
  );
}

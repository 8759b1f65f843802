import type { ReactNode } from 'react';
import type { PreviousSkill } from '../../skills/installer.ts';
import type { Skill } from '../../skills/skill.ts';
import { berth, useAction } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { Button } from '../ui/button.tsx';
import { Row } from '../ui/list.tsx';
import { LongList } from '../ui/more.tsx';
import { Badge } from '../ui/note.tsx';
import { toast } from '../ui/toast.tsx';
import styles from './skills.module.css';
import { skillLink, usePrevious } from './skills.ts';
import { useSkillWords } from './words.ts';

export function DeletedSkills({ skills }: { skills: Skill[] }): ReactNode {
  const [words, format] = [useSkillWords(), useFormat()];
  const present = new Set(skills.map(skillLink));
  const deleted = usePrevious().data?.previous.filter((each) => !present.has(skillLink(each))) ?? [];
  const restore = useAction(async ({ scope, id }: PreviousSkill) => {
    await berth.skills.restore(scope, id);
    toast(words.restored(id));
  });
  if (deleted.length === 0) return null;
  return (
    <details className={styles.deleted}>
      <summary>{words.recentlyDeleted}</summary>
      <LongList>
        {deleted.map((each) => (
          <Row
            key={skillLink(each)}
            title={each.id}
            badges={<Badge>{words.scopes[each.scope]}</Badge>}
            detail={format.relative(each.at)}
          >
            <Button small busy={restore.isPending} onClick={() => restore.mutate(each)}>
              {words.restore}
            </Button>
          </Row>
        ))}
      </LongList>
    </details>
  );
}

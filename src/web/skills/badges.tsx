import type { ReactNode } from 'react';
import type { Skill } from '../../skills/skill.ts';
import { Badge } from '../ui/note.tsx';
import { useSkillWords } from './words.ts';

export function SkillBadges({ scope, valid, shadowed_by, source }: Skill): ReactNode {
  const words = useSkillWords();
  return (
    <>
      <Badge tone={scope === 'mine' ? 'accent' : 'plain'}>{words.scopes[scope]}</Badge>
      {!valid && <Badge tone="bad">{words.broken}</Badge>}
      {shadowed_by && <Badge tone="warn">{words.shadowed}</Badge>}
      {source && <Badge>{(URL.canParse(source.url) && new URL(source.url).hostname) || 'Git'}</Badge>}
    </>
  );
}

import type { ReactNode } from 'react';
import type { Rule } from '../../../policy/group.ts';
import { Badge } from '../../ui/note.tsx';
import { facts } from '../lists.ts';
import { useRuleWords } from './rule-words.ts';

const TONES = { allow: 'good', ask: 'warn', deny: 'bad' } as const;

export function RuleText({ rule }: { rule: Rule }): ReactNode {
  const words = useRuleWords();
  const { effect, tool, path, access, category, surface, reason } = rule;
  const conditions = facts(
    access?.map((each) => words.accesses[each]).join(', '),
    category?.map((each) => words.categories[each]).join(', '),
    tool && words.withTool(tool.join(', ')),
    path && words.inPath(path.join(', ')),
    surface && words.from(surface.map((each) => words.surfaces[each]).join(', ')),
  );
  return (
    <>
      <Badge tone={TONES[effect]}>{words.effects[effect]}</Badge> {conditions || words.everything}{' '}
      {reason && <q className="quiet">{reason}</q>}
    </>
  );
}

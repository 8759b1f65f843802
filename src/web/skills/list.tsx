import { Plus, SearchX } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { Skill } from '../../skills/skill.ts';
import { useCommon } from '../i18n/common.ts';
import { useShellWords } from '../shell/words.ts';
import { createStore } from '../store.ts';
import { Button } from '../ui/button.tsx';
import { Input, Select } from '../ui/field.tsx';
import { Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { LongList } from '../ui/more.tsx';
import { Note } from '../ui/note.tsx';
import { Empty, Page } from '../ui/page.tsx';
import { useDrop } from '../ui/use-drop.ts';
import { AddSkill } from './add.tsx';
import { SkillBadges } from './badges.tsx';
import { DeletedSkills } from './deleted.tsx';
import styles from './skills.module.css';
import { skillLink, useSkills, useWritableScopes } from './skills.ts';
import { useSkillWords } from './words.ts';

// Outside the page, so that it is still there on coming back from a skill.
const filter = createStore({ text: '', scope: '' });

export function SkillList(): ReactNode {
  const [words, shell] = [useSkillWords(), useShellWords()];
  const mayAdd = useWritableScopes().length > 0;
  const [adding, setAdding] = useState<{ file?: File }>();
  const hovering = useDrop(({ files: [file] }) => mayAdd && setAdding({ file })) && mayAdd;
  const add = mayAdd && (
    <Button tone="primary" icon={Plus} onClick={() => setAdding({})}>
      {words.add}
    </Button>
  );
  return (
    <Page title={shell.skills} description={words.lead} actions={add}>
      {hovering && <Note tone="accent">{words.dropHere}</Note>}
      <Loaded query={useSkills()}>
        {({ skills }) => (
          <>
            <Matches skills={skills} />
            <DeletedSkills skills={skills} />
          </>
        )}
      </Loaded>
      {adding && <AddSkill dropped={adding.file} onClose={() => setAdding(undefined)} />}
    </Page>
  );
}

function Matches({ skills }: { skills: Skill[] }): ReactNode {
  const [words, common] = [useSkillWords(), useCommon()];
  const { text, scope } = filter.use();
  const index = useMemo(
    () => skills.map((skill) => ({ skill, about: folded(`${skill.id} ${skill.name} ${skill.description}`) })),
    [skills],
  );
  const terms = folded(text).match(/\S+/g) ?? [];
  const isNamed = ({ id }: Skill): number => Number(terms.every((term) => id.includes(term)));
  const found = index
    .filter(
      ({ skill, about }) => (!scope || skill.scope === scope) && terms.every((term) => about.includes(term)),
    )
    .map(({ skill }) => skill)
    .sort((a, b) => isNamed(b) - isNamed(a));
  const { mine, global, builtin } = words.scopes;
  return (
    <div className="stack">
      <div className={styles.filters}>
        <Input
          label={common.search}
          placeholder={common.search}
          type="search"
          bare
          value={text}
          onChange={({ target }) => filter.set({ scope, text: target.value })}
        />
        <Select
          label={words.show}
          bare
          options={{ '': words.all, mine, global, builtin }}
          value={scope}
          onChange={({ target }) => filter.set({ text, scope: target.value })}
        />
      </div>
      <small role="status">{words.count(found.length)}</small>
      <LongList
        key={`${scope} ${text}`}
        empty={
          <Empty icon={SearchX} title={words.none} description={text ? words.noMatch : words.noneHere} />
        }
      >
        {found.map((skill) => (
          <Row
            key={skill.path}
            title={skill.id}
            href={skillLink(skill)}
            badges={<SkillBadges {...skill} />}
            detail={<span className={styles.summary}>{skill.problem ?? skill.description}</span>}
          />
        ))}
      </LongList>
    </div>
  );
}

/** Without case and accents. */
function folded(text: string): string {
  return text.toLowerCase().normalize('NFD').replace(/\p{M}/gu, '');
}

import { useQuery } from '@tanstack/react-query';
import { File, FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Skill } from '../../skills/skill.ts';
import { berth } from '../api.ts';
import { fileLink } from '../files/links.ts';
import { Button } from '../ui/button.tsx';
import { Code } from '../ui/code.tsx';
import { Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { LongList } from '../ui/more.tsx';
import { Note } from '../ui/note.tsx';
import { Card, Section } from '../ui/page.tsx';
import { useSkillWords } from './words.ts';

const FRONT_MATTER = /^\s*---.*\r?\n[\s\S]*?^---.*$/my;

export function SkillOverview({ scope, id, path, valid }: Skill): ReactNode {
  const words = useSkillWords();
  const query = useQuery({
    queryKey: ['skill', scope, id],
    queryFn: () => berth.skills.overview(scope, id),
  });
  const openFolder = (
    <Button asChild small icon={FolderOpen}>
      <Link href={fileLink(path)}>{words.openFolder}</Link>
    </Button>
  );
  return (
    <Loaded query={query}>
      {({ text, text_truncated, files, files_truncated }) => {
        // The fault of a broken one is most often in its front matter.
        const shown = (valid ? text.replace(FRONT_MATTER, '') : text).trim();
        return (
          <>
            {shown && (
              <Section title={words.instructions}>
                <Card>{valid ? <Markdown text={shown} base={path} /> : <Code text={shown} />}</Card>
                {text_truncated && <Note>{words.cut}</Note>}
              </Section>
            )}
            <Section title={words.files} actions={openFolder}>
              <LongList empty={words.noFiles}>
                {files.map((file) => (
                  <Row key={file} icon={File} title={file} href={fileLink(`${path}/${file}`)} />
                ))}
              </LongList>
              {files_truncated && <Note>{words.cut}</Note>}
            </Section>
          </>
        );
      }}
    </Loaded>
  );
}

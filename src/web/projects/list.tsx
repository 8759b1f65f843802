import { useQuery } from '@tanstack/react-query';
import { Layers, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { berth } from '../api.ts';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import type { Fields } from '../ui/form.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Empty, Page } from '../ui/page.tsx';
import { ProjectFields, Standing } from './parts.tsx';
import { useProjectWords } from './words.ts';

const POLL_MS = 10_000;

export function ProjectList(): ReactNode {
  const words = useProjectWords();
  const [, navigate] = useLocation();
  const [creating, setCreating] = useState(false);
  const query = useQuery({
    queryKey: ['projects'],
    queryFn: () => berth.projects.list(),
    refetchInterval: POLL_MS,
  });

  async function create({ text }: Fields): Promise<void> {
    const { path } = await berth.projects.create({ name: text('name'), description: text('description') });
    navigate(`/${path}`);
  }
  const add = useSession().canWrite && (
    <Button tone="primary" icon={Plus} onClick={() => setCreating(true)}>
      {words.create}
    </Button>
  );
  return (
    <Page title={words.title} description={words.lead} actions={add}>
      <Loaded query={query}>
        {({ projects }) => (
          <List empty={<Empty icon={Layers} title={words.none} description={words.noneLead} />}>
            {projects.map((project) => (
              <Row
                key={project.id}
                icon={Layers}
                title={project.name}
                href={`/${project.path}`}
                badges={<Standing project={project} />}
                detail={
                  <p className="one-line">
                    {[words.people(project.members.length), project.description].filter(Boolean).join(' · ')}
                  </p>
                }
              />
            ))}
          </List>
        )}
      </Loaded>
      {creating && (
        <FormDialog
          title={words.create}
          submit={words.submit}
          onSubmit={create}
          onClose={() => setCreating(false)}
        >
          <ProjectFields />
        </FormDialog>
      )}
    </Page>
  );
}

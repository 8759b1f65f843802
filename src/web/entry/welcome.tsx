import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Link, Redirect } from 'wouter';
import { AddModel } from '../admin/add-model.tsx';
import { berth } from '../api.ts';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { Code, withLine } from '../ui/code.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Note } from '../ui/note.tsx';
import { Section } from '../ui/page.tsx';
import { Problem } from '../ui/problem.tsx';
import { Frame } from './frame.tsx';
import { useEntryWords } from './words.ts';

/** What follows the first account. */
export default function Welcome(): ReactNode {
  const words = useEntryWords();
  const models = useQuery({ queryKey: ['models'], queryFn: () => berth.models.list() });
  const model = models.data?.models.find(({ purpose }) => purpose === 'chat');
  if (!useSession().isAdmin) return <Redirect to="/chat" replace />;
  return (
    <Frame title={words.welcome} wide>
      <Section title={words.computers}>
        <Build />
      </Section>
      <Section title={words.model} description={!model && words.modelLead}>
        <Loaded query={models}>
          {() => (model ? <Note tone="good">{words.hasModel(model.id)}</Note> : <AddModel />)}
        </Loaded>
      </Section>
      <Button asChild tone={model ? 'primary' : 'plain'}>
        <Link href="/chat">{words.start}</Link>
      </Button>
    </Frame>
  );
}

function Build(): ReactNode {
  const words = useEntryWords();
  const [lines, setLines] = useState<string[]>([]);
  // It joins the build that the daemon has begun, and answers at once if that is done.
  const build = useQuery({
    queryKey: ['first-build'],
    async queryFn({ signal }) {
      for await (const event of berth.with({ signal }).image.build())
        if (event.type === 'progress') setLines((before) => withLine(before, event.message));
      return true;
    },
    staleTime: 'static',
  });
  if (build.data) return <Note tone="good">{words.built}</Note>;
  if (build.error && !build.isFetching) return <Problem error={build.error} onRetry={build.refetch} />;
  return (
    <>
      <p className="quiet">{words.building}</p>
      <progress aria-label={words.computers} />
      {lines.length > 0 && <Code text={lines.join('\n')} follow />}
    </>
  );
}

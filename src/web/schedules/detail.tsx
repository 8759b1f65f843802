import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ScheduleRun } from '../../schedules/schedule.ts';
import { berth } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { useShellWords } from '../shell/words.ts';
import { Code } from '../ui/code.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Note } from '../ui/note.tsx';
import { Card, Page, Section } from '../ui/page.tsx';
import { ScheduleActions } from './actions.tsx';
import { pollFor, RunBadge, Timing } from './parts.tsx';
import styles from './schedules.module.css';
import { useScheduleWords } from './words.ts';

export function ScheduleDetail({ id }: { id: string }): ReactNode {
  const [words, shell] = [useScheduleWords(), useShellWords()];
  const query = useQuery({
    queryKey: ['schedules', id],
    // In this order, so that the runs are never older than the schedule that says how often to ask.
    queryFn: async () => ({ schedule: await berth.schedules.get(id), ...(await berth.schedules.runs(id)) }),
    refetchInterval: ({ state }) => pollFor(state.data ? [state.data.schedule] : []),
  });
  const schedule = query.data?.schedule;
  return (
    <Page
      title={schedule?.name ?? shell.schedules}
      description={schedule && <Timing schedule={schedule} />}
      actions={schedule && <ScheduleActions schedule={schedule} ownPage />}
    >
      <Loaded query={query}>
        {({ schedule: { command, prompt, agent, by_agent, state, problem, time_zone }, runs }) => (
          <>
            {state === 'paused' && (
              <Note tone={problem ? 'warn' : 'plain'}>
                {words.pausedLead} <span lang="en">{problem}</span>
              </Note>
            )}
            <Section
              title={command === null ? words.promptFor(agent) : words.command}
              description={by_agent && words.madeBy(agent)}
            >
              <Code text={command ?? prompt ?? ''} copy />
            </Section>
            <Section title={words.results} description={runs.length === 0 && words.neverRan}>
              {runs.map((run, index) => (
                <RunCard key={run.id} run={run} zone={time_zone} open={index === 0} />
              ))}
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function RunCard({ run, zone, open }: { run: ScheduleRun; zone: string; open: boolean }): ReactNode {
  const [words, format, shell] = [useScheduleWords(), useFormat(), useShellWords()];
  const { state, started_at, due_at, exit_code, output, problem, conversation } = run;
  const [started, due] = [format.moment(started_at, zone), due_at && format.moment(due_at, zone)];
  const about: Partial<Record<ScheduleRun['state'], string>> = words.runLeads;
  return (
    <Card>
      <details className={styles.run} open={open}>
        <summary>
          {started} <RunBadge state={state} />
        </summary>
        <div className="stack">
          <p className="quiet">
            {due ? words.dueAt(due) : words.byHand} {exit_code !== null && words.exitCode(exit_code)}{' '}
            {about[state]}
          </p>
          {problem && <p lang="en">{problem}</p>}
          {output &&
            (exit_code === null && conversation ? <Markdown text={output} /> : <Code text={output} copy />)}
          {state === 'waiting' && <Link href="/approvals">{shell.approvals}</Link>}
          {conversation && <Link href={`/chat/${conversation}`}>{words.openConversation}</Link>}
        </div>
      </details>
    </Card>
  );
}

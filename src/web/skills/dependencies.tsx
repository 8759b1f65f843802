import { useMutation } from '@tanstack/react-query';
import { Package } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { DependencyReport } from '../../skills/dependencies.ts';
import { berth } from '../api.ts';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { List, Row } from '../ui/list.tsx';
import { Badge, Note } from '../ui/note.tsx';
import { Section } from '../ui/page.tsx';
import { Problem } from '../ui/problem.tsx';
import { useSkillWords } from './words.ts';

/** Checking wakes the computer and counts as a tool call, so it waits to be asked. */
export function Dependencies({ id }: { id: string }): ReactNode {
  const words = useSkillWords();
  const [report, setReport] = useState<DependencyReport>();
  const call = async (order: { install?: boolean; confirm?: string[] }): Promise<void> =>
    setReport((await berth.tools.call('skill_deps', { id, ...order })).data);
  const run = useMutation({ mutationFn: call });
  const install = report?.dependencies.some(({ installed, guessed }) => !installed && !guessed);
  const askForGuess = (spec: string): void =>
    confirm({
      title: words.installNamed(spec),
      description: words.guessLead,
      submit: words.install,
      action: () => call({ confirm: [spec] }),
    });
  const action = (
    <Button tone={install ? 'primary' : 'plain'} busy={run.isPending} onClick={() => run.mutate({ install })}>
      {install ? words.installMissing : words.check}
    </Button>
  );
  return (
    <Section title={words.needs} description={words.needsLead} actions={action}>
      {run.isPending && run.variables.install && <Note>{words.installing}</Note>}
      {run.error && <Problem error={run.error} />}
      {report && (
        <List empty={words.needsNothing}>
          {report.dependencies.map(({ spec, installed, guessed }) => (
            <Row
              key={spec}
              icon={Package}
              title={spec}
              badges={
                <Badge tone={installed ? 'good' : 'warn'}>
                  {installed ? words.installed : words.missing}
                </Badge>
              }
              detail={guessed && !installed && words.guessed}
            >
              {guessed && !installed && (
                <Button small onClick={() => askForGuess(spec)}>
                  {words.install}
                </Button>
              )}
            </Row>
          ))}
        </List>
      )}
      {report?.problems.map((problem) => (
        <Note key={problem} tone="warn">
          <span lang="en">{problem}</span>
        </Note>
      ))}
    </Section>
  );
}

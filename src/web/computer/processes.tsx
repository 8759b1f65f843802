import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { RunningProcess } from '../../runtime/usage.ts';
import { berth } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Badge, Note } from '../ui/note.tsx';
import { Section } from '../ui/page.tsx';
import styles from './processes.module.css';
import { POLL_MS } from './queries.ts';
import { useComputerWords } from './words.ts';

export function Processes(): ReactNode {
  const words = useComputerWords();
  const query = useQuery({
    queryKey: ['computer', 'processes'],
    queryFn: () => berth.runtime.processes(),
    refetchInterval: POLL_MS.lists,
  });
  return (
    <Section title={words.processes}>
      <Loaded query={query}>
        {({ processes, truncated }) => (
          <>
            {/* By pid and not by size, so that rows stay where they are. */}
            <List empty={words.noProcesses}>
              {processes
                .toSorted((a, b) => a.pid - b.pid)
                .map((process) => (
                  <Process key={process.id} {...process} />
                ))}
            </List>
            {truncated && <Note>{words.moreProcesses(processes.length)}</Note>}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Process({ id, pid, name, command, started_at, memory, cpu, connector }: RunningProcess): ReactNode {
  const words = useComputerWords();
  const format = useFormat();
  const end = (): void =>
    confirm({
      title: words.endTitle(name),
      description: words.endLead,
      submit: words.end,
      danger: true,
      action: () => berth.runtime.endProcess(id),
    });
  return (
    <Row
      title={name}
      badges={connector && <Badge>{words.connector}</Badge>}
      detail={
        <>
          <code className={styles.command} title={command}>
            {command}
          </code>
          {words.figures(format.bytes(memory), format.percent(cpu), format.relative(started_at))}
        </>
      }
    >
      <Button small aria-label={words.endOne(name, pid)} onClick={end}>
        {words.end}
      </Button>
    </Row>
  );
}

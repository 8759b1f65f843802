import { useQuery } from '@tanstack/react-query';
import { Camera, DatabaseBackup, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Outcome, Progress } from '../../snapshots/job.ts';
import { berth, useAction } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { Button } from '../ui/button.tsx';
import { Code } from '../ui/code.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Badge, Note } from '../ui/note.tsx';
import { Card, Section } from '../ui/page.tsx';
import { toast } from '../ui/toast.tsx';
import { useBackupWords } from './backups-words.ts';
import { FindingRow } from './finding.tsx';

const POLL_MS = 2000;

export function Backups(): ReactNode {
  const words = useBackupWords();
  const status = useQuery({
    queryKey: ['backup'],
    queryFn: () => berth.backup.status(),
    refetchInterval: POLL_MS,
  });
  return (
    <Loaded query={status}>
      {({ snapshots, backup }) => (
        <>
          <Section title={words.backup} description={words.backupWhat}>
            {backup.off_box_at === null && <Note tone="warn">{words.noBackup}</Note>}
            {backup.off_box_at && !backup.failure && backup.verdict.state !== 'ok' && (
              <List>{[<FindingRow key="backup" name="backup" {...backup.verdict} />]}</List>
            )}
            {backup.repository ? (
              <Runs
                icon={DatabaseBackup}
                title={backup.repository}
                state={backup}
                label={words.backUpNow}
                run={() => berth.backup.run()}
              />
            ) : (
              <Card>
                <div className="stack">
                  <p>{words.setUp}</p>
                  <Code text="berth backup --to /mnt/usb/berth" copy />
                </div>
              </Card>
            )}
          </Section>
          <Section title={words.snapshots} description={words.snapshotsWhat}>
            <Runs
              icon={Camera}
              title={snapshots.daily ? words.daily : words.notDaily}
              state={snapshots}
              label={words.takeNow}
              run={() => berth.backup.snapshot()}
            />
          </Section>
        </>
      )}
    </Loaded>
  );
}

interface RunsProps {
  icon: LucideIcon;
  title: string;
  state: Outcome & { running: Progress | null };
  label: string;
  run(): Promise<unknown>;
}

function Runs({ icon, title, state: { succeeded_at, failure, running }, label, run }: RunsProps): ReactNode {
  const [words, format] = [useBackupWords(), useFormat()];
  const action = useAction(() => run().then(() => toast(words.done)));
  const step = running?.step ? ` ${running.step}/${running.steps}` : '';
  return (
    <>
      <List>
        {[
          <Row
            key={title}
            {...{ icon, title }}
            badges={running && <Badge tone="accent">{words.running + step}</Badge>}
            detail={succeeded_at ? words.last(format.relative(succeeded_at)) : words.never}
          >
            <Button small busy={action.isPending || running !== null} onClick={() => action.mutate()}>
              {label}
            </Button>
          </Row>,
        ]}
      </List>
      {failure && !running && (
        <Note tone="bad">
          <b>{words.failed}</b>
          <Code text={failure.message} />
        </Note>
      )}
    </>
  );
}

import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { ConnectorStatus } from '../../connectors/status.ts';
import type { SecretSummary } from '../../secrets/secret.ts';
import { berth, refresh } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { Code, withLine } from '../ui/code.tsx';
import { Badge, Note } from '../ui/note.tsx';
import { Card } from '../ui/page.tsx';
import { Problem } from '../ui/problem.tsx';
import { SecretDialog, useSecrets } from './secret-dialog.tsx';
import styles from './settings.module.css';
import { useConnectorWords } from './words/connectors.ts';

export function Connector(connector: ConnectorStatus): ReactNode {
  const { name, description, host, on, problem, last_error, needs } = connector;
  const [words, format] = [useConnectorWords(), useFormat()];
  const { canWrite } = useSession();
  const [progress, setProgress] = useState<string[]>([]);
  const [setting, setSetting] = useState<string>();
  const secrets = useSecrets().data?.secrets;
  const missing = needs.filter((need) => secrets?.every((each) => each.name !== need || !serves(each, host)));
  const turn = useMutation({
    mutationFn(wanted: boolean) {
      setProgress([]);
      if (!wanted) return berth.connectors.turnOff(name);
      const onProgress = (line: string): void => setProgress((all) => withLine(all, line));
      return berth.connectors.turnOn(name, { onProgress });
    },
    onSettled: refresh,
  });
  const starting = turn.isPending && turn.variables;
  return (
    <Card>
      <div className={styles.connector}>
        <div>
          <div className="cluster">
            <h3>{name}</h3>
            <Badge tone={on ? 'good' : 'plain'}>
              {starting ? words.starting : on ? words.on : words.off}
            </Badge>
          </div>
          {description && <p>{description}</p>}
          <p>
            <small>{host ? words.remote(host) : words.local}</small>
          </p>
        </div>
        {canWrite && (on || !problem) && (
          <Button busy={turn.isPending} disabled={!on && missing.length > 0} onClick={() => turn.mutate(!on)}>
            {on ? words.turnOff : words.turnOn}
          </Button>
        )}
      </div>
      {problem && (
        <Note tone="warn">
          <b>{words.unusable}</b>
          <p lang="en">{problem}</p>
        </Note>
      )}
      {canWrite &&
        !problem &&
        missing.map((need) => (
          <Note
            key={need}
            action={
              <Button small onClick={() => setSetting(need)}>
                {words.setValue}
              </Button>
            }
          >
            {secrets?.some((each) => each.name === need) ? words.unfit(need) : words.needs(need)}
          </Note>
        ))}
      {starting && progress.length > 0 && <Code text={progress.join('\n')} follow />}
      {turn.error && <Problem error={turn.error} />}
      {last_error && !turn.error && !starting && (
        <details className={styles.more}>
          <summary>{words.lastError(format.relative(last_error.at))}</summary>
          <Code text={last_error.message} />
        </details>
      )}
      {on && <Tools {...connector} />}
      {setting && (
        <SecretDialog start={wantedFor(setting, host, secrets)} onClose={() => setSetting(undefined)} />
      )}
    </Card>
  );
}

function Tools({ name, tools, left_out }: ConnectorStatus): ReactNode {
  const words = useConnectorWords();
  return (
    <details className={styles.more}>
      <summary>{words.tools(tools.length)}</summary>
      <div className="stack">
        <div className="cluster">
          {tools.map((tool) => (
            <Badge key={tool}>{tool.replace(`${name}__`, '')}</Badge>
          ))}
        </div>
        {left_out.length > 0 && (
          <>
            <small>{words.leftOut}</small>
            <Code text={left_out.join('\n')} />
          </>
        )}
      </div>
    </details>
  );
}

/** A secret goes only to a remote connector, and only to the host that it was granted for. */
function serves({ kind, binaries, hosts }: SecretSummary, host: string | null): boolean {
  return kind === 'variable' || Boolean(host && binaries?.includes('connector') && hosts?.includes(host));
}

/** A value that would serve. A secret of that name keeps the uses that it has. */
function wantedFor(name: string, host: string | null, secrets: SecretSummary[] = []): SecretSummary {
  if (!host) return { name, kind: 'variable' };
  const held = secrets.find((each) => each.name === name);
  const binaries = [...new Set(held?.binaries).add('connector')];
  return { ...held, name, kind: 'sensitive', binaries, hosts: [...new Set(held?.hosts).add(host)] };
}

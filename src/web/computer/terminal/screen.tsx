import { type ReactNode, useEffect, useRef, useState } from 'react';
import { isApiError } from '../../../client/index.ts';
import { refresh } from '../../api.ts';
import { createPreference } from '../../store.ts';
import { theme } from '../../styles/theme.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox } from '../../ui/field.tsx';
import { Note } from '../../ui/note.tsx';
import { Problem } from '../../ui/problem.tsx';
import { Connection, type Phase } from './connection.ts';
import { Keys } from './keys.tsx';
import styles from './terminal.module.css';
import { useTerminalWords } from './words.ts';
import { createXterm, paint } from './xterm.ts';

// Off at first, since in that mode xterm misses what some phones' keyboards type.
const spoken = createPreference('terminal-spoken', ['off', 'on'], 'off', () => {});

export function Screen({ id }: { id: string }): ReactNode {
  const words = useTerminalWords();
  const frame = useRef<HTMLDivElement>(null);
  const [connection, setConnection] = useState<Connection>();
  const [phase, setPhase] = useState<Phase>({ is: 'open' });
  const speaks = spoken.use() === 'on';
  const chosenTheme = theme.use();

  useEffect(() => {
    if (!frame.current) return;
    const { xterm, dispose } = createXterm(frame.current);
    const made = new Connection(id, xterm, (next) => {
      setPhase(next);
      if (next.is === 'exited' || next.is === 'refused') void refresh();
    });
    setConnection(made);
    xterm.focus();
    return () => {
      made.close();
      dispose();
    };
  }, [id]);

  // The colours are read from the page, which follows the theme.
  useEffect(() => {
    if (!connection) return;
    connection.xterm.options.screenReaderMode = speaks;
    connection.xterm.textarea?.setAttribute('aria-label', `${words.input}. ${words.leave}`);
    paint(connection.xterm);
  }, [connection, speaks, words, chosenTheme]);

  return (
    <>
      {/* Before the terminal, since Tab belongs to the shell. */}
      <div className={styles.help}>
        <small>{words.leave}</small>
        <Checkbox label={words.spoken} checked={speaks} onChange={() => spoken.set(speaks ? 'off' : 'on')} />
      </div>
      <div role="status" className={styles.news}>
        <News phase={phase} onAttach={() => connection?.attach()} />
      </div>
      <div className={styles.screen}>
        <div ref={frame} />
      </div>
      {connection && <Keys connection={connection} />}
    </>
  );
}

function News({ phase, onAttach }: { phase: Phase; onAttach(): void }): ReactNode {
  const words = useTerminalWords();
  if (phase.is === 'open') return null;
  if (phase.is === 'lost') return <Note tone="warn">{words.lost}</Note>;
  if (phase.is === 'exited' || isApiError(phase.error, 'not_found') || isApiError(phase.error, 'interrupted'))
    return <Note>{words.ended}</Note>;
  if (!isApiError(phase.error, 'conflict')) return <Problem error={phase.error} onRetry={onAttach} />;
  const here = (
    <Button small onClick={onAttach}>
      {words.useHere}
    </Button>
  );
  return <Note action={here}>{words.elsewhere}</Note>;
}

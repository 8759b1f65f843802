import type { ReactNode } from 'react';
import { Note } from '../ui/note.tsx';
import { Gauges } from './gauges.tsx';
import { Ports } from './ports.tsx';
import { Processes } from './processes.tsx';
import type { Situation } from './queries.ts';
import { State, useWhyNoCommands } from './state.tsx';

export function Overview({ status, mayRun }: Situation): ReactNode {
  const why = useWhyNoCommands();
  const running = status.state === 'running';
  return (
    <>
      <State {...{ status, mayRun }} />
      <Gauges key={status.container_id} running={running} />
      {!mayRun && <Note>{why}</Note>}
      {mayRun && running && (
        <>
          <Ports />
          <Processes />
        </>
      )}
    </>
  );
}

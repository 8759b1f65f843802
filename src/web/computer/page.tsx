import { RotateCw } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { useShellWords } from '../shell/words.ts';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Loading } from '../ui/loading.tsx';
import { Page, Tabs } from '../ui/page.tsx';
import { Overview } from './overview.tsx';
import { Packages } from './packages/packages.tsx';
import { useMayRun, useStatus } from './queries.ts';
import { useRestart } from './state.tsx';
import { useComputerWords } from './words.ts';

const Terminals = lazy(() => import('./terminal/terminals.tsx'));

export default function ComputerPage(): ReactNode {
  const words = useComputerWords();
  const status = useStatus();
  const mayRun = useMayRun();
  const restart = useRestart();
  const tabs = {
    '/computer': words.overview,
    '/computer/terminal': words.terminal,
    '/computer/packages': words.packages,
  };
  const actions = mayRun.data && (
    <Button icon={RotateCw} onClick={restart}>
      {words.restart}
    </Button>
  );
  return (
    <Page title={useShellWords().computer} actions={actions}>
      <Tabs label={words.parts} tabs={tabs} />
      <Loaded query={mayRun}>
        {(mayRun) => (
          <Switch>
            <Route path="/computer">
              <Loaded query={status}>{(status) => <Overview {...{ status, mayRun }} />}</Loaded>
            </Route>
            <Route path="/computer/terminal/:id?">
              {({ id }) => (
                <Suspense fallback={<Loading />}>
                  <Terminals {...{ id, mayRun }} />
                </Suspense>
              )}
            </Route>
            <Route path="/computer/packages">
              <Loaded query={status}>{(status) => <Packages {...{ status, mayRun }} />}</Loaded>
            </Route>
            <Redirect to="/computer" replace />
          </Switch>
        )}
      </Loaded>
    </Page>
  );
}

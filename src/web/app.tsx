import { lazy, type ReactNode, Suspense } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { RequireSignIn } from './session.tsx';
import { NotFound } from './shell/not-found.tsx';
import { Shell } from './shell/shell.tsx';
import { Confirmations } from './ui/confirm.tsx';
import { Boundary } from './ui/problem.tsx';
import { Toasts } from './ui/toast.tsx';

// src/http/routes/pages.ts serves the app at these paths.
const WAYS_IN = /^\/(setup|invite|sign-in|pair|enter)$/;
const Entry = lazy(() => import('./entry/page.tsx'));
const Welcome = lazy(() => import('./entry/welcome.tsx'));
const SECTIONS = {
  chat: lazy(() => import('./chat/page.tsx')),
  files: lazy(() => import('./files/page.tsx')),
  projects: lazy(() => import('./projects/page.tsx')),
  computer: lazy(() => import('./computer/page.tsx')),
  schedules: lazy(() => import('./schedules/page.tsx')),
  skills: lazy(() => import('./skills/page.tsx')),
  approvals: lazy(() => import('./approvals/page.tsx')),
  settings: lazy(() => import('./settings/page.tsx')),
  admin: lazy(() => import('./admin/page.tsx')),
};

export function App(): ReactNode {
  return (
    <Boundary>
      <Suspense>
        <Switch>
          <Route path={WAYS_IN} component={Entry} />
          <Route path="/">
            <Redirect to="/chat" replace />
          </Route>
          <Route>
            <RequireSignIn>
              <Switch>
                <Route path="/welcome" component={Welcome} />
                <Route>
                  <Shell>
                    <Switch>
                      {Object.entries(SECTIONS).map(([name, Section]) => (
                        <Route key={name} path={`/${name}/*?`} component={Section} />
                      ))}
                      <Route component={NotFound} />
                    </Switch>
                  </Shell>
                </Route>
              </Switch>
            </RequireSignIn>
          </Route>
        </Switch>
      </Suspense>
      <Confirmations />
      <Toasts />
    </Boundary>
  );
}

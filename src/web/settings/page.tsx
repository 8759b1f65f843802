import type { ReactNode } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { useCommon } from '../i18n/common.ts';
import { useSession } from '../session.tsx';
import { useShellWords } from '../shell/words.ts';
import { Page, Section, Tabs } from '../ui/page.tsx';
import { AuditLog } from './audit-log.tsx';
import { Connectors } from './connectors.tsx';
import { Devices } from './devices.tsx';
import { General } from './general.tsx';
import { Keys } from './keys.tsx';
import { Secrets } from './secrets.tsx';
import { useSettingsWords } from './words/general.ts';

export default function SettingsPage(): ReactNode {
  const [words, common, { settings }] = [useSettingsWords(), useCommon(), useShellWords()];
  const { user } = useSession();
  const tabs = Object.entries(words.tabs).map(([name, label]) => [`/settings/${name}`, label]);
  return (
    <Page title={settings} description={`${user.username} · ${common.roles[user.role]}`}>
      <Tabs label={settings} tabs={Object.fromEntries(tabs)} />
      <Switch>
        <Route path="/settings/general" component={General} />
        <Route path="/settings/devices" component={Devices} />
        <Route path="/settings/keys" component={Keys} />
        <Route path="/settings/secrets" component={Secrets} />
        <Route path="/settings/connectors" component={Connectors} />
        <Route path="/settings/activity">
          <Section title={words.activity} description={words.activityLead}>
            <AuditLog />
          </Section>
        </Route>
        <Redirect to="/settings/general" replace />
      </Switch>
    </Page>
  );
}

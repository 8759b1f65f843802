import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { useSession } from '../session.tsx';
import { AuditLog } from '../settings/audit-log.tsx';
import { useShellWords } from '../shell/words.ts';
import { Card, Empty, Page, Section, Tabs } from '../ui/page.tsx';
import { Backups } from './backups.tsx';
import { Computers } from './computers.tsx';
import { Connectors } from './connectors/connectors.tsx';
import { Disk } from './disk.tsx';
import { FolderPage, Folders, MemoryPage } from './folders/folders.tsx';
import { Glance } from './glance.tsx';
import { Groups } from './groups/groups.tsx';
import { Models } from './models/models.tsx';
import { PendingNote } from './pending.tsx';
import { People } from './people/people.tsx';
import { useAdminWords } from './words.ts';

export default function AdminPage(): ReactNode {
  const words = useAdminWords();
  const title = useShellWords().admin;
  const { isAdmin, user } = useSession();
  if (!isAdmin) {
    const why = user.role === 'admin' ? words.signInFully : words.askAnAdmin;
    return (
      <Page title={title}>
        <Card>
          <Empty icon={Lock} title={words.forAdmins} description={why} />
        </Card>
      </Page>
    );
  }
  const tabs = {
    '/admin': words.people,
    '/admin/groups': words.groups,
    '/admin/folders': words.folders,
    '/admin/models': words.models,
    '/admin/connectors': words.connectors,
    '/admin/computers': words.computers,
    '/admin/backups': words.backups,
    '/admin/disk': words.disk,
    '/admin/audit': words.audit,
  };
  return (
    <Page title={title}>
      <Tabs label={title} tabs={tabs} />
      <PendingNote />
      <Switch>
        <Route path="/admin">
          <Glance />
          <People />
        </Route>
        <Route path="/admin/groups" component={Groups} />
        <Route path="/admin/folders" component={Folders} />
        <Route path="/admin/folders/memory" component={MemoryPage} />
        <Route path="/admin/folders/:id">{({ id }) => <FolderPage id={id} />}</Route>
        <Route path="/admin/models" component={Models} />
        <Route path="/admin/connectors" component={Connectors} />
        <Route path="/admin/computers/*?">
          <Computers />
        </Route>
        <Route path="/admin/backups" component={Backups} />
        <Route path="/admin/disk" component={Disk} />
        <Route path="/admin/audit">
          <Section title={words.audit}>
            <AuditLog everybody />
          </Section>
        </Route>
        <Redirect to="/admin" replace />
      </Switch>
    </Page>
  );
}

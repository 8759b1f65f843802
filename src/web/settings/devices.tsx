import { Link2, MonitorSmartphone, Tablet } from 'lucide-react';
import type { ReactNode } from 'react';
import { berth, useAction } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { useSignOut } from '../shell/use-sign-out.ts';
import { useShellWords } from '../shell/words.ts';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Badge } from '../ui/note.tsx';
import { Section } from '../ui/page.tsx';
import { useSignIns } from './sign-ins.ts';
import { useSettingsWords } from './words/general.ts';

const ICONS = { password: MonitorSmartphone, device: Tablet, app: Link2 };

export function Devices(): ReactNode {
  const [words, shell, format] = [useSettingsWords(), useShellWords(), useFormat()];
  const end = useAction((id: string) => berth.signIns.end(id));
  const leave = useSignOut();
  const leaveAll = useSignOut(() => berth.signIns.endAll());
  const askForAll = (): void =>
    confirm({
      title: words.signOutAll,
      description: words.signOutAllLead,
      submit: words.signOutAll,
      danger: true,
      action: leaveAll,
    });
  return (
    <Section
      title={words.devices}
      description={words.devicesLead}
      actions={<Button onClick={askForAll}>{words.signOutAll}</Button>}
    >
      <Loaded query={useSignIns()}>
        {({ sign_ins }) => (
          <List>
            {sign_ins
              .toSorted((a, b) => Number(b.current) - Number(a.current))
              .map(({ id, kind, name, address, created_at, current }) => (
                <Row
                  key={id}
                  icon={ICONS[kind]}
                  title={name}
                  badges={current && <Badge tone="accent">{words.thisDevice}</Badge>}
                  detail={[words.kinds[kind], format.moment(created_at), address].join(' · ')}
                >
                  <Button small onClick={() => (current ? leave() : end.mutate(id))}>
                    {current ? shell.signOut : words.end}
                  </Button>
                </Row>
              ))}
          </List>
        )}
      </Loaded>
    </Section>
  );
}

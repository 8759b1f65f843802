import { Shield } from 'lucide-react';
import type { ReactNode } from 'react';
import { berth } from '../api.ts';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { List, Row } from '../ui/list.tsx';
import { Badge } from '../ui/note.tsx';
import { Section } from '../ui/page.tsx';
import { useIsOwnSignIn } from './sign-ins.ts';
import { useSettingsWords } from './words/general.ts';

export function Group(): ReactNode {
  const words = useSettingsWords();
  const { user, allowed_groups } = useSession();
  const maySwitch = useIsOwnSignIn();
  const groups =
    allowed_groups.length > 0 ? allowed_groups : [{ name: user.group, description: words.groupFixed }];
  const ask = (name: string): void =>
    confirm({
      title: words.switchTo(name),
      description: words.switchLead,
      submit: words.switch,
      action: () => berth.switchGroup(name),
    });
  return (
    <Section title={words.group} description={words.groupLead}>
      <List>
        {groups.map(({ name, description }) => (
          <Row
            key={name}
            icon={Shield}
            title={name}
            detail={description}
            badges={name === user.group && <Badge tone="accent">{words.inUse}</Badge>}
          >
            {name !== user.group && maySwitch && (
              <Button small onClick={() => ask(name)}>
                {words.switch}
              </Button>
            )}
          </Row>
        ))}
      </List>
    </Section>
  );
}

import { Shield } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { List, Row } from '../ui/list.tsx';
import { Badge } from '../ui/note.tsx';
import { Section } from '../ui/page.tsx';
import { useSwitchGroup, useSwitchWords } from './switch-group.ts';
import { useSettingsWords } from './words/general.ts';

export function Group(): ReactNode {
  const [words, switching] = [useSettingsWords(), useSwitchWords()];
  const { user, allowed_groups } = useSession();
  const ask = useSwitchGroup();
  const groups =
    allowed_groups.length > 0 ? allowed_groups : [{ name: user.group, description: words.groupFixed }];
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
            {name !== user.group && ask && (
              <Button small onClick={() => ask(name)}>
                {switching.switch}
              </Button>
            )}
          </Row>
        ))}
      </List>
    </Section>
  );
}

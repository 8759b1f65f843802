import { useQuery } from '@tanstack/react-query';
import { UserX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { berth, useAction } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Input } from '../ui/field.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Section } from '../ui/page.tsx';
import { useSettingsWords } from './words/general.ts';

export function Blocks(): ReactNode {
  const [words, common] = [useSettingsWords(), useCommon()];
  const [open, setOpen] = useState(false);
  const query = useQuery({ queryKey: ['blocks'], queryFn: () => berth.blocks.list() });
  const unblock = useAction((username: string) => berth.blocks.set(username, false));
  return (
    <Section
      title={words.blocked}
      description={words.blockedLead}
      actions={<Button onClick={() => setOpen(true)}>{words.blockSomebody}</Button>}
    >
      <Loaded query={query}>
        {({ blocked }) => (
          <List empty={words.nobodyBlocked}>
            {blocked.map((username) => (
              <Row key={username} icon={UserX} title={username}>
                <Button small onClick={() => unblock.mutate(username)}>
                  {words.unblock}
                </Button>
              </Row>
            ))}
          </List>
        )}
      </Loaded>
      {open && (
        <FormDialog
          title={words.blockSomebody}
          submit={words.block}
          onSubmit={({ text }) => berth.blocks.set(text('username').trim(), true)}
          onClose={() => setOpen(false)}
        >
          <Input label={common.username} name="username" verbatim />
        </FormDialog>
      )}
    </Section>
  );
}

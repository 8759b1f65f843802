import { useQuery } from '@tanstack/react-query';
import { Tablet } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Pairing } from '../../../accounts/pairings.ts';
import { berth, useAction } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { useFormat } from '../../i18n/format.ts';
import { Button } from '../../ui/button.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Input } from '../../ui/field.tsx';
import type { Fields } from '../../ui/form.tsx';
import { List, Row } from '../../ui/list.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Section } from '../../ui/page.tsx';
import { toast } from '../../ui/toast.tsx';
import { facts } from '../lists.ts';
import { useJoiningWords } from './joining-words.ts';

const POLL_MS = 5000;

export function Pairings(): ReactNode {
  const words = useJoiningWords();
  const common = useCommon();
  const format = useFormat();
  const [open, setOpen] = useState(false);
  const deny = useAction(berth.pairings.deny);
  const query = useQuery({
    queryKey: ['admin', 'pairings'],
    queryFn: () => berth.pairings.list(),
    refetchInterval: POLL_MS,
  });
  const approve = async ({ text }: Fields) => {
    const { name, username } = await berth.pairings.approve(text('username').trim(), text('code'));
    toast(words.paired(name, username));
  };
  const row = ({ id, name, username, address, created_at }: Pairing) => (
    <Row
      key={id}
      icon={Tablet}
      title={name}
      detail={facts(words.asksToBe(username), address, format.relative(created_at))}
    >
      <Button small busy={deny.isPending && deny.variables === id} onClick={() => deny.mutate(id)}>
        {words.deny}
      </Button>
      <Button small tone="primary" onClick={() => setOpen(true)}>
        {words.enterCode}
      </Button>
    </Row>
  );
  return (
    <Section title={words.devices} description={words.devicesLead}>
      <Loaded query={query}>
        {({ pairings }) => <List empty={words.noDevices}>{pairings.map(row)}</List>}
      </Loaded>
      {open && (
        <FormDialog
          title={words.pair}
          description={words.pairLead}
          submit={words.signItIn}
          onSubmit={approve}
          onClose={() => setOpen(false)}
        >
          {/* Never filled in from the request, or a child could ask as a parent and hand over the code. */}
          <Input name="username" label={common.username} hint={words.whose} verbatim />
          <Input name="code" label={words.code} maxLength={32} verbatim autoCapitalize="characters" />
        </FormDialog>
      )}
    </Section>
  );
}

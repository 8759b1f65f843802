import { useQuery } from '@tanstack/react-query';
import { ClipboardPaste, Globe, Plug, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ConnectorStatus } from '../../../connectors/status.ts';
import { berth } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { Button } from '../../ui/button.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { List, Row } from '../../ui/list.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Actions } from '../../ui/menu.tsx';
import { Empty, Section } from '../../ui/page.tsx';
import { facts } from '../lists.ts';
import { useAdminWords } from '../words.ts';
import { ConnectorDialog } from './connector-dialog.tsx';
import { SnippetDialog } from './snippet-dialog.tsx';
import { useConnectorWords } from './words.ts';

export function Connectors(): ReactNode {
  const words = useConnectorWords();
  const query = useQuery({ queryKey: ['admin', 'connectors'], queryFn: () => berth.connectors.list() });
  const [open, setOpen] = useState<'form' | 'snippet'>();
  const close = () => setOpen(undefined);
  const taken = query.data?.connectors.map(({ name }) => name);
  const actions = taken && (
    <>
      <Button icon={ClipboardPaste} onClick={() => setOpen('snippet')}>
        {words.paste}
      </Button>
      <Button tone="primary" icon={Plus} onClick={() => setOpen('form')}>
        {words.add}
      </Button>
    </>
  );
  return (
    <Section title={useAdminWords().connectors} description={words.lead} actions={actions}>
      <Loaded query={query}>
        {({ connectors }) => (
          <List empty={<Empty icon={Plug} title={words.none} description={words.noneLead} />}>
            {connectors.map((connector) => (
              <ConnectorRow key={connector.name} connector={connector} />
            ))}
          </List>
        )}
      </Loaded>
      {taken && open === 'form' && <ConnectorDialog taken={taken} onClose={close} />}
      {taken && open === 'snippet' && <SnippetDialog taken={taken} onClose={close} />}
    </Section>
  );
}

function ConnectorRow({ connector }: { connector: ConnectorStatus }): ReactNode {
  const words = useConnectorWords();
  const admin = useAdminWords();
  const common = useCommon();
  const [editing, setEditing] = useState(false);
  const { name, kind, description, host, needs, problem, definition } = connector;
  const remove = () =>
    confirm({
      title: admin.removeTitle(name),
      description: words.removeLead,
      submit: common.remove,
      danger: true,
      action: () => berth.connectors.delete(name),
    });
  return (
    <Row
      icon={kind === 'remote' ? Globe : Plug}
      title={name}
      detail={
        <>
          <p>{description}</p>
          <p>
            {facts(
              words.kinds[kind],
              host ?? definition?.command,
              needs.length > 0 && words.needs(needs.join(', ')),
            )}
          </p>
          <p lang="en">{problem}</p>
        </>
      }
    >
      <Actions
        name={name}
        items={[
          { label: common.edit, onSelect: () => setEditing(true) },
          { label: common.remove, danger: true, onSelect: remove },
        ]}
      />
      {editing && <ConnectorDialog before={connector} onClose={() => setEditing(false)} />}
    </Row>
  );
}

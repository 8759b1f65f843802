import { Eye, LockKeyhole, Pencil, Plus, ShieldCheck, Trash2, Variable } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { SecretSummary } from '../../secrets/secret.ts';
import { berth, useAction } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { Code } from '../ui/code.tsx';
import { confirm } from '../ui/confirm.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Actions } from '../ui/menu.tsx';
import { Badge } from '../ui/note.tsx';
import { Empty, Section } from '../ui/page.tsx';
import { GrantDialog } from './grant.tsx';
import { SecretDialog, useSecrets } from './secret-dialog.tsx';
import { useSecretWords } from './words/secrets.ts';

const TONES = { sensitive: 'accent', variable: 'plain', damaged: 'bad' } as const;

export function Secrets(): ReactNode {
  const [words, common] = [useSecretWords(), useCommon()];
  const { canWrite } = useSession();
  const [adding, setAdding] = useState(false);
  const add = canWrite && (
    <Button tone="primary" icon={Plus} onClick={() => setAdding(true)}>
      {common.add}
    </Button>
  );
  return (
    <Section title={words.title} description={words.lead} actions={add}>
      <Loaded query={useSecrets()}>
        {({ secrets }) => (
          <List empty={<Empty icon={LockKeyhole} title={words.none} description={words.noneLead} />}>
            {secrets.map((secret) => (
              <SecretRow key={secret.name} secret={secret} />
            ))}
          </List>
        )}
      </Loaded>
      {adding && <SecretDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function SecretRow({ secret }: { secret: SecretSummary }): ReactNode {
  const [words, common] = [useSecretWords(), useCommon()];
  const { canWrite } = useSession();
  const { name, kind, binaries = [], hosts = [] } = secret;
  const [open, setOpen] = useState<'value' | 'grant' | { shown: string }>();
  const close = (): void => setOpen(undefined);
  const reveal = useAction(async () => setOpen({ shown: (await berth.secrets.reveal(name)).value }));
  const askToDelete = (): void =>
    confirm({
      title: words.deleteNamed(name),
      description: words.deleteLead,
      submit: common.delete,
      danger: true,
      action: () => berth.secrets.delete(name),
    });
  const users = binaries.map((binary) => (binary === 'connector' ? words.connectors : binary));
  return (
    <Row
      icon={kind === 'variable' ? Variable : LockKeyhole}
      title={name}
      badges={<Badge tone={TONES[kind]}>{words.kinds[kind]}</Badge>}
      detail={kind === 'sensitive' ? words.grantedTo(users.join(', '), hosts.join(', ')) : words.about[kind]}
    >
      {canWrite && (
        <Actions
          name={name}
          items={[
            kind !== 'damaged' && { label: words.reveal, icon: Eye, onSelect: () => reveal.mutate() },
            { label: words.replace, icon: Pencil, onSelect: () => setOpen('value') },
            kind === 'sensitive' && {
              label: words.grant,
              icon: ShieldCheck,
              onSelect: () => setOpen('grant'),
            },
            { label: common.delete, icon: Trash2, danger: true, onSelect: askToDelete },
          ]}
        />
      )}
      {open === 'value' && <SecretDialog start={secret} onClose={close} />}
      {open === 'grant' && <GrantDialog secret={secret} onClose={close} />}
      {typeof open === 'object' && (
        <Dialog title={name} onClose={close}>
          <Code text={open.shown} copy />
        </Dialog>
      )}
    </Row>
  );
}

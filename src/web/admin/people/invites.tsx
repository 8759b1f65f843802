import { useQuery } from '@tanstack/react-query';
import { Mail } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { encode } from 'uqr';
import type { Role } from '../../../core/roles.ts';
import { berth, useAction } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { useFormat } from '../../i18n/format.ts';
import { isLoopback } from '../../loopback.ts';
import { Button } from '../../ui/button.tsx';
import { Code } from '../../ui/code.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Input } from '../../ui/field.tsx';
import { type Fields, Form } from '../../ui/form.tsx';
import { List, Row } from '../../ui/list.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Note } from '../../ui/note.tsx';
import { Section } from '../../ui/page.tsx';
import styles from '../admin.module.css';
import { facts } from '../lists.ts';
import { GroupField, RoleField } from './fields.tsx';
import { useJoiningWords } from './joining-words.ts';
import { usePeopleWords } from './words.ts';

export function Invites(): ReactNode {
  const words = useJoiningWords();
  const { inGroup } = usePeopleWords();
  const common = useCommon();
  const format = useFormat();
  const revoke = useAction(berth.invites.revoke);
  const query = useQuery({ queryKey: ['admin', 'invites'], queryFn: () => berth.invites.list() });
  return (
    <Section title={words.invites}>
      <Loaded query={query}>
        {({ invites }) => (
          <List empty={words.noInvites}>
            {invites.map(({ id, note, role, group, expires_at }) => (
              <Row
                key={id}
                icon={Mail}
                title={note ?? words.anInvite}
                detail={facts(common.roles[role], inGroup(group), words.until(format.moment(expires_at)))}
              >
                <Button
                  small
                  busy={revoke.isPending && revoke.variables === id}
                  onClick={() => revoke.mutate(id)}
                >
                  {words.revoke}
                </Button>
              </Row>
            ))}
          </List>
        )}
      </Loaded>
    </Section>
  );
}

export function InviteDialog({ onClose }: { onClose(): void }): ReactNode {
  const words = useJoiningWords();
  const common = useCommon();
  const format = useFormat();
  const [made, setMade] = useState<{ link: string; expires_at: string }>();
  const make = async ({ text }: Fields) =>
    setMade(
      await berth.invites.create({
        note: text('note').trim() || undefined,
        role: text('role') as Role,
        group: text('group'),
      }),
    );
  return (
    <Dialog
      title={usePeopleWords().invite}
      description={made ? words.sendIt(format.moment(made.expires_at)) : words.inviteLead}
      onClose={onClose}
    >
      {made ? (
        <>
          {isLoopback(made.link) ? (
            <Note tone="warn">{words.loopback}</Note>
          ) : (
            <QrCode text={made.link} label={words.qr} />
          )}
          <Code text={made.link} copy />
          <Button tone="primary" autoFocus onClick={onClose}>
            {common.done}
          </Button>
        </>
      ) : (
        <Form submit={words.makeLink} onSubmit={make} onCancel={onClose}>
          <Input name="note" label={words.note} maxLength={100} autoComplete="off" optional />
          <RoleField />
          <GroupField />
        </Form>
      )}
    </Dialog>
  );
}

function QrCode({ text, label }: { text: string; label: string }): ReactNode {
  const { size, data } = encode(text, { border: 4 });
  const squares = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : '')));
  return (
    <svg
      className={styles.qr}
      viewBox={`0 0 ${size} ${size}`}
      shapeRendering="crispEdges"
      role="img"
      aria-label={label}
    >
      <path d={squares.join('')} />
    </svg>
  );
}

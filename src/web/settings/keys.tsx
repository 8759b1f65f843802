import { useQuery } from '@tanstack/react-query';
import { KeyRound, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ApiKey } from '../../accounts/keys.ts';
import { berth } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Badge } from '../ui/note.tsx';
import { Section } from '../ui/page.tsx';
import { LinkedApps } from './linked-apps.tsx';
import { NewKey } from './new-key.tsx';
import { useIsOwnSignIn } from './sign-ins.ts';
import { useKeyWords } from './words/keys.ts';

export function Keys(): ReactNode {
  const words = useKeyWords();
  const { user, canWrite } = useSession();
  const mayMake = useIsOwnSignIn() && canWrite;
  const [making, setMaking] = useState(false);
  const held = useQuery({ queryKey: ['keys'], queryFn: () => berth.keys.list() });
  const reaching = useQuery({ queryKey: ['keys-reaching'], queryFn: () => berth.keys.reaching() });
  // Only an admin is given these.
  const ofApps = held.data?.keys.filter((key) => !key.user && key.scopes.includes('act_for_users')) ?? [];
  const make = mayMake && (
    <Button tone="primary" icon={Plus} onClick={() => setMaking(true)}>
      {words.newKey}
    </Button>
  );
  return (
    <>
      <Section title={words.yours} description={words.yoursLead} actions={make}>
        <Loaded query={held}>
          {({ keys }) => (
            <KeyList keys={keys.filter((key) => key.user === user.username)} empty={words.none} />
          )}
        </Loaded>
      </Section>
      {ofApps.length > 0 && (
        <Section title={words.ofApps} description={words.ofAppsLead}>
          <KeyList keys={ofApps} />
        </Section>
      )}
      <Section title={words.others} description={words.othersLead}>
        <Loaded query={reaching}>
          {({ keys }) => (
            <KeyList keys={keys.filter((key) => key.user !== user.username)} empty={words.noOthers} />
          )}
        </Loaded>
      </Section>
      <LinkedApps />
      {making && <NewKey onClose={() => setMaking(false)} />}
    </>
  );
}

function KeyList({ keys, empty }: { keys: ApiKey[]; empty?: string }): ReactNode {
  return (
    <List empty={empty}>
      {keys.map((key) => (
        <KeyRow key={key.id} {...key} />
      ))}
    </List>
  );
}

function KeyRow({ id, name, user, scopes, made_by, created_at, expires_at }: ApiKey): ReactNode {
  const [words, format, session] = [useKeyWords(), useFormat(), useSession()];
  const expired = expires_at !== null && Date.parse(expires_at) <= Date.now();
  const facts = [
    words.madeBy(made_by),
    format.moment(created_at),
    !expired && (expires_at ? words.until(format.moment(expires_at)) : words.noEnd),
  ];
  const badges = (
    <>
      {expired && <Badge tone="warn">{words.expired}</Badge>}
      {scopes.map((scope) => (
        <Badge key={scope}>{words.scopes[scope]}</Badge>
      ))}
    </>
  );
  const ask = (): void =>
    confirm({
      title: words.revokeNamed(name),
      description: words.revokeLead,
      submit: words.revoke,
      danger: true,
      action: () => berth.keys.revoke(id),
    });
  return (
    <Row icon={KeyRound} title={name} badges={badges} detail={facts.filter(Boolean).join(' · ')}>
      {(session.isAdmin || user === session.user.username) && (
        <Button small onClick={ask}>
          {words.revoke}
        </Button>
      )}
    </Row>
  );
}

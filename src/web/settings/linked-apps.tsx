import { useQuery } from '@tanstack/react-query';
import { Link2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { berth } from '../api.ts';
import { useFormat } from '../i18n/format.ts';
import { Button } from '../ui/button.tsx';
import { Code } from '../ui/code.tsx';
import { confirm } from '../ui/confirm.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Select } from '../ui/field.tsx';
import { Form } from '../ui/form.tsx';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Section } from '../ui/page.tsx';
import { useIsOwnSignIn } from './sign-ins.ts';
import { useKeyWords } from './words/keys.ts';

export function LinkedApps(): ReactNode {
  const [words, format] = [useKeyWords(), useFormat()];
  const mayLink = useIsOwnSignIn();
  const [linking, setLinking] = useState(false);
  const query = useQuery({ queryKey: ['my-apps'], queryFn: () => berth.apps.mine() });
  const { apps = [], links = [] } = query.data ?? {};
  if (apps.length + links.length === 0 && !query.error) return null;
  const ask = (app: string, id: string): void =>
    confirm({
      title: words.unlinkNamed(app),
      description: words.unlinkLead,
      submit: words.unlink,
      danger: true,
      action: () => berth.apps.unlinkMine(app, id),
    });
  return (
    <Section
      title={words.linked}
      description={words.linkedLead}
      actions={mayLink && apps.length > 0 && <Button onClick={() => setLinking(true)}>{words.link}</Button>}
    >
      <Loaded query={query}>
        {() => (
          <List empty={words.noneLinked}>
            {links.map(({ app, id, linked_at }) => (
              <Row
                key={`${app} ${id}`}
                icon={Link2}
                title={app}
                detail={`${words.linkedAs(id)} · ${format.moment(linked_at)}`}
              >
                <Button small onClick={() => ask(app, id)}>
                  {words.unlink}
                </Button>
              </Row>
            ))}
          </List>
        )}
      </Loaded>
      {linking && <LinkDialog apps={apps} onClose={() => setLinking(false)} />}
    </Section>
  );
}

function LinkDialog({ apps, onClose }: { apps: string[]; onClose(): void }): ReactNode {
  const [words, format] = [useKeyWords(), useFormat()];
  const [made, setMade] = useState<{ code: string; expires_at: string }>();
  return (
    <Dialog title={words.link} description={words.linkLead} onClose={onClose}>
      {made ? (
        <>
          <Code text={made.code} copy />
          <small>{words.codeUntil(format.moment(made.expires_at))}</small>
        </>
      ) : (
        <Form
          submit={words.getCode}
          onSubmit={({ text }) => berth.apps.linkCode(text('app')).then(setMade)}
          onCancel={onClose}
        >
          <Select label={words.app} name="app" options={Object.fromEntries(apps.map((app) => [app, app]))} />
        </Form>
      )}
    </Dialog>
  );
}

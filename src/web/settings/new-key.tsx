import { type ReactNode, useState } from 'react';
import { SNIPPETS, type SnippetName } from '../../client/snippets.ts';
import { berth } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { isLoopback } from '../loopback.ts';
import { useSession } from '../session.tsx';
import { Button } from '../ui/button.tsx';
import { Code } from '../ui/code.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Input, Select } from '../ui/field.tsx';
import { type Fields, Form } from '../ui/form.tsx';
import { Note } from '../ui/note.tsx';
import { useKeyWords } from './words/keys.ts';

const DAY_MS = 86_400_000;
const NAMES = Object.keys(SNIPPETS) as SnippetName[];

/** The key lives in this dialog's state alone, so it is gone when that closes. */
export function NewKey({ onClose }: { onClose(): void }): ReactNode {
  const [words, common] = [useKeyWords(), useCommon()];
  const { isAdmin } = useSession();
  const [app, setApp] = useState<SnippetName>('claude-code');
  const [name, setName] = useState<string>();
  const [made, setMade] = useState<{ key: string; url: string }>();
  const { hasUsers, settings } = SNIPPETS[app];

  async function make({ text }: Fields): Promise<void> {
    // First, since a failure after the key is made would lose it.
    const url = isLoopback(location.origin)
      ? ((await berth.address()).url ?? location.origin)
      : location.origin;
    const days = Number(text('days'));
    const { key } = await berth.keys.create({
      name: text('name'),
      expires_at: days ? new Date(Date.now() + days * DAY_MS).toISOString() : undefined,
      ...(hasUsers && { user: null, scopes: ['act_for_users'] }),
    });
    setMade({ key, url });
  }

  // A person's key serves any app of one person. An app's key is that app's alone.
  const offered = NAMES.filter((each) => !SNIPPETS[each].hasUsers || (isAdmin && !made));
  const picker = (
    <Select
      label={words.use}
      hint={hasUsers && words.ofAppsLead}
      options={Object.fromEntries(offered.map((each) => [each, words.apps[each]]))}
      value={app}
      onChange={({ target }) => setApp(target.value as SnippetName)}
    />
  );
  if (!made) {
    return (
      <Dialog title={words.newKey} onClose={onClose}>
        <Form submit={words.make} onSubmit={make} onCancel={onClose}>
          {picker}
          <Input
            label={common.name}
            hint={hasUsers && words.appNameHint}
            name="name"
            value={name ?? app}
            onChange={({ target }) => setName(target.value)}
            maxLength={100}
            verbatim
          />
          <Select label={words.lasts} name="days" options={words.days} defaultValue="365" />
        </Form>
      </Dialog>
    );
  }
  return (
    <Dialog title={words.ready} wide onClose={onClose}>
      <Note tone="warn">{words.once}</Note>
      <Code text={made.key} copy />
      {!hasUsers && picker}
      <p>{words.places[app] ?? SNIPPETS[app].place}</p>
      <Code text={settings(made.url, made.key)} copy />
      {isLoopback(made.url) && <Note>{hasUsers ? words.localForApp : words.local}</Note>}
      <Button tone="primary" onClick={onClose}>
        {common.done}
      </Button>
    </Dialog>
  );
}

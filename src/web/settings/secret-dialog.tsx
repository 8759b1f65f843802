import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { SecretSummary } from '../../secrets/secret.ts';
import { berth } from '../api.ts';
import { useCommon } from '../i18n/common.ts';
import { FormDialog } from '../ui/dialog.tsx';
import { Input, Select, TextArea } from '../ui/field.tsx';
import type { Fields } from '../ui/form.tsx';
import { Refusal } from '../ui/problem.tsx';
import { GrantFields, grantOf } from './grant.tsx';
import { useSecretWords } from './words/secrets.ts';

export function useSecrets() {
  return useQuery({ queryKey: ['secrets'], queryFn: () => berth.secrets.list() });
}

/** Sets a value: a new one, or with `start` that of its name. */
export function SecretDialog({ start, onClose }: { start?: SecretSummary; onClose(): void }): ReactNode {
  const [words, common] = [useSecretWords(), useCommon()];
  const [kind, setKind] = useState<'variable' | 'sensitive'>(
    start?.kind === 'variable' ? 'variable' : 'sensitive',
  );
  async function save(fields: Fields): Promise<void> {
    const name = start?.name ?? fields.text('name').trim();
    // There is no trash for the value that it would replace.
    if (!start && (await berth.secrets.list()).secrets.some((each) => each.name === name))
      throw new Refusal(words.taken(name));
    // As on the command line: a line end comes along with what is pasted.
    const value = fields.text('value').replace(/\n$/, '');
    await berth.secrets.set(
      name,
      kind === 'variable' ? { kind, value } : { kind, value, ...grantOf(fields, words.pickOne) },
    );
  }
  return (
    <FormDialog title={start?.name ?? words.add} submit={common.save} onSubmit={save} onClose={onClose}>
      {!start && <Input label={common.name} hint={words.nameHint} name="name" verbatim />}
      <TextArea label={words.value} name="value" rows={2} verbatim />
      <Select
        label={words.kind}
        hint={words.about[kind]}
        options={{ sensitive: words.kinds.sensitive, variable: words.kinds.variable }}
        value={kind}
        onChange={({ target }) => setKind(target.value as typeof kind)}
      />
      {kind === 'sensitive' && <GrantFields {...start} />}
    </FormDialog>
  );
}

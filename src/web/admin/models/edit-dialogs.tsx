import { type ReactNode, useState } from 'react';
import type { Purpose } from '../../../chat/models/model.ts';
import type { Model, Provider } from '../../../client/index.ts';
import { berth } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, Input, Select } from '../../ui/field.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Choices, Fieldset } from '../parts.tsx';
import { useAdminWords } from '../words.ts';
import { SMALLEST_CONTEXT } from './adding.ts';
import { useModelWords } from './words.ts';

export function EditModel({ model, onClose }: { model: Model; onClose(): void }): ReactNode {
  const words = useModelWords();
  const { id, default: _, ...definition } = model;
  const [purpose, setPurpose] = useState(model.purpose);
  const [takes, setTakes] = useState(model.takes);
  const save = ({ text }: Fields) =>
    berth.models.set(id, {
      ...definition,
      purpose,
      takes,
      context_tokens: Number(text('context')),
      max_output_tokens: Number(text('output')) || null,
    });
  return (
    <FormDialog
      title={useAdminWords().editTitle(id)}
      submit={useCommon().save}
      onSubmit={save}
      onClose={onClose}
    >
      <PurposeField value={purpose} onChange={setPurpose} />
      <Input
        name="context"
        type="number"
        min={SMALLEST_CONTEXT}
        label={words.context}
        hint={words.contextHint}
        defaultValue={model.context_tokens}
      />
      <Input
        name="output"
        type="number"
        min={16}
        label={words.output}
        optional
        defaultValue={model.max_output_tokens ?? ''}
      />
      <Fieldset legend={words.takes}>
        <Choices options={words.media} chosen={takes} onChange={setTakes} />
      </Fieldset>
    </FormDialog>
  );
}

export function EditProvider({ provider, onClose }: { provider: Provider; onClose(): void }): ReactNode {
  const words = useModelWords();
  const save = ({ text, has }: Fields) =>
    berth.providers.set(provider.name, {
      kind: text('kind') as Provider['kind'],
      base_url: text('address').trim(),
      key: text('key').trim() || (has('forget') ? null : undefined),
    });
  return (
    <FormDialog
      title={useAdminWords().editTitle(provider.name)}
      submit={useCommon().save}
      onSubmit={save}
      onClose={onClose}
    >
      <Input
        name="address"
        type="url"
        label={words.address}
        hint={words.addressHint}
        defaultValue={provider.base_url}
        verbatim
      />
      <Select name="kind" label={words.kind} options={words.kinds} defaultValue={provider.kind} />
      <Input
        name="key"
        type="password"
        label={words.key}
        hint={provider.has_key ? words.keyStays : words.keyHint}
        optional
        verbatim
        autoComplete="new-password"
      />
      {provider.has_key && <Checkbox name="forget" label={words.forgetKey} />}
    </FormDialog>
  );
}

export function PurposeField({
  value,
  onChange,
}: {
  value: Purpose;
  onChange(purpose: Purpose): void;
}): ReactNode {
  const words = useModelWords();
  return (
    <Select
      label={words.purpose}
      hint={value === 'embeddings' && words.notesAreSent}
      options={words.purposes}
      value={value}
      onChange={({ target }) => onChange(target.value as Purpose)}
    />
  );
}

import { ArrowLeft } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Purpose } from '../../../chat/models/model.ts';
import type { AvailableModel, ModelVerdict } from '../../../client/index.ts';
import { berth } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { Button } from '../../ui/button.tsx';
import { Input, Select } from '../../ui/field.tsx';
import { type Fields, Form } from '../../ui/form.tsx';
import { Note } from '../../ui/note.tsx';
import { toast } from '../../ui/toast.tsx';
import { SMALLEST_CONTEXT, type Source, saveModel, usingSource } from './adding.ts';
import { useAddingWords } from './adding-words.ts';
import { PurposeField } from './edit-dialogs.tsx';
import { VerdictNote } from './verdict.tsx';
import { useModelWords } from './words.ts';

interface Props {
  source: Source;
  offered: AvailableModel[];
  onBack(): void;
  onDone(): void;
}

export function PickModel({ source, offered, onBack, onDone }: Props): ReactNode {
  const words = useAddingWords();
  const { model: label, context, contextHint } = useModelWords();
  const common = useCommon();
  const first = offered.find(({ purpose }) => purpose === 'chat') ?? offered[0];
  const [wanted, setWanted] = useState<{ name: string; purpose: Purpose }>({
    name: first?.name ?? '',
    purpose: first?.purpose ?? 'chat',
  });
  const [typing, setTyping] = useState(!first);
  const [testing, setTesting] = useState(false);
  const [tested, setTested] = useState<{ of: object; verdict: ModelVerdict }>();
  const verdict = tested?.of === wanted ? tested.verdict : undefined;

  const pick = (name: string) => {
    setTyping(name === '');
    setWanted({ name, purpose: offered.find((each) => each.name === name)?.purpose ?? 'chat' });
  };
  const add = async ({ text }: Fields) => {
    const model = {
      ...wanted,
      name: wanted.name.trim(),
      context_tokens: Number(text('context')) || undefined,
    };
    setTesting(true);
    const saved = await usingSource(source, async (provider) => {
      if (verdict?.ok) return saveModel(provider, model, verdict);
      setTested(undefined);
      const result = await berth.providers.test(provider, model);
      // Warnings come before it is added, since the first-run page shows this form no longer than that.
      return result.ok && result.warnings.length === 0
        ? saveModel(provider, model, result)
        : setTested({ of: wanted, verdict: result });
    }).finally(() => setTesting(false));
    if (!saved) return;
    toast(words.done(saved.id));
    onDone();
  };

  return (
    <Form submit={verdict?.ok ? words.addAnyway : words.testAndAdd} onSubmit={add}>
      <div className="cluster">
        <Button small icon={ArrowLeft} onClick={onBack}>
          {common.back}
        </Button>
        <span className="quiet one-line">{source.definition?.base_url ?? source.name}</span>
      </div>
      {first && (
        <Select
          label={label}
          autoFocus
          required={false}
          options={{ ...Object.fromEntries(offered.map(({ name }) => [name, name])), '': words.otherModel }}
          value={typing ? '' : wanted.name}
          onChange={({ target }) => pick(target.value)}
        />
      )}
      {typing && (
        <Input
          label={words.modelName}
          hint={!first && words.noList}
          autoFocus={!first}
          verbatim
          maxLength={256}
          value={wanted.name}
          onChange={({ target }) => setWanted({ ...wanted, name: target.value })}
        />
      )}
      <PurposeField value={wanted.purpose} onChange={(purpose) => setWanted({ ...wanted, purpose })} />
      <div role="status" hidden={!testing && !verdict}>
        {verdict ? <VerdictNote verdict={verdict} /> : testing && <Note>{words.testing}</Note>}
      </div>
      {verdict?.ok && !verdict.listed?.context_tokens && (
        <Input
          name="context"
          type="number"
          min={SMALLEST_CONTEXT}
          label={context}
          hint={contextHint}
          optional
        />
      )}
    </Form>
  );
}

import { type ReactNode, useState } from 'react';
import type { ModelProblem } from '../../../chat/models/diagnose.ts';
import { type AvailableModel, isApiError, PROVIDER_PRESETS, type Provider } from '../../../client/index.ts';
import { berth } from '../../api.ts';
import { Button } from '../../ui/button.tsx';
import { Input, Select } from '../../ui/field.tsx';
import { type Fields, Form } from '../../ui/form.tsx';
import { type Source, usingSource } from './adding.ts';
import { useAddingWords } from './adding-words.ts';
import { Failure } from './verdict.tsx';
import { useModelWords } from './words.ts';

const ADDED = 'added:';
/** With these, the server may work and merely list nothing. */
const MAY_BE_UNLISTED = ['wrong_address', 'web_page', 'too_slow', 'other'];

interface Props {
  providers: Provider[];
  onFound(source: Source, offered: AvailableModel[]): void;
}

export function PickProvider({ providers, onFound }: Props): ReactNode {
  const words = useAddingWords();
  const { address, addressHint, key, keyHint, kind, kinds } = useModelWords();
  const options = Object.fromEntries([
    ...providers.map(({ name }) => [ADDED + name, words.added(name)]),
    ...PROVIDER_PRESETS.map(({ name, label }) => [name, label]),
    ['other', words.otherServer],
  ]);
  const [choice, setChoice] = useState(Object.keys(options)[0] ?? '');
  const [failed, setFailed] = useState<{ source: Source; problem: ModelProblem }>();
  const preset = PROVIDER_PRESETS.find(({ name }) => name === choice);
  const isNew = !choice.startsWith(ADDED);

  const sourceOf = ({ text }: Fields): Source => {
    if (!isNew) return { name: choice.slice(ADDED.length) };
    const base_url = text('address').trim();
    return {
      name: preset?.name ?? nameFor(base_url),
      definition: {
        kind: preset?.kind ?? (text('kind') as Provider['kind']),
        base_url,
        key: text('key').trim() || undefined,
      },
    };
  };
  const list = async (fields: Fields) => {
    const source = sourceOf(fields);
    setFailed(undefined);
    try {
      onFound(source, (await usingSource(source, berth.providers.models)).models);
    } catch (error) {
      if (!isApiError(error, 'model_failed')) throw error;
      const cause = (error.details?.cause ?? 'other') as ModelProblem['cause'];
      setFailed({ source, problem: { cause, message: error.message } });
    }
  };

  return (
    <div onChange={() => setFailed(undefined)}>
      <Form submit={words.next} onSubmit={list}>
        <Select
          label={words.where}
          options={options}
          value={choice}
          onChange={({ target }) => setChoice(target.value)}
        />
        {isNew && (
          <div key={choice} className="stack">
            <Input
              name="address"
              type="url"
              label={address}
              hint={preset?.needs_key ? words.hosted : addressHint}
              defaultValue={preset?.base_url}
              verbatim
            />
            {!preset && <Select name="kind" label={kind} options={kinds} />}
            <Input
              name="key"
              type="password"
              label={key}
              hint={keyHint}
              optional={!preset?.needs_key}
              verbatim
              autoComplete="new-password"
            />
          </div>
        )}
        {failed && (
          <Failure problem={failed.problem}>
            {MAY_BE_UNLISTED.includes(failed.problem.cause) && (
              <Button small onClick={() => onFound(failed.source, [])}>
                {words.typeInstead}
              </Button>
            )}
          </Failure>
        )}
      </Form>
    </div>
  );
}

function nameFor(address: string): string {
  const host = URL.canParse(address) ? new URL(address).hostname : '';
  return /[a-z0-9][a-z0-9.-]{0,27}/.exec(host)?.[0] ?? 'server';
}

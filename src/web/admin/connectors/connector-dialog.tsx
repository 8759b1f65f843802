import { type ReactNode, useState } from 'react';
import type { ConnectorDefinition } from '../../../connectors/definition.ts';
import type { ConnectorStatus } from '../../../connectors/status.ts';
import { LIMITS } from '../../../core/limits.ts';
import { berth } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, Input, Select, TextArea } from '../../ui/field.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Refusal } from '../../ui/problem.tsx';
import { linesOf } from '../lists.ts';
import { Columns } from '../parts.tsx';
import { useAdminWords } from '../words.ts';
import { useConnectorWords } from './words.ts';

interface Props {
  before?: ConnectorStatus;
  /** The names that a new one cannot have. */
  taken?: string[];
  onClose(): void;
}

export function ConnectorDialog({ before, taken, onClose }: Props): ReactNode {
  const words = useConnectorWords();
  const admin = useAdminWords();
  const common = useCommon();
  const {
    command,
    args = [],
    keys = [],
    tools,
    timeout = LIMITS.defaultTimeoutSeconds,
  } = before?.definition ?? {};
  const stored = [before?.host ?? [], keys].flat();
  const [kind, setKind] = useState(before?.kind ?? 'stdio');
  const [keep, setKeep] = useState(stored.length > 0);
  const isRemote = kind === 'remote';

  const save = async ({ text }: Fields) => {
    const name = before?.name ?? text('name').trim().toLowerCase();
    if (taken?.includes(name)) throw new Refusal(admin.taken(name));
    const pairs = keep ? undefined : pairsOf(text('pairs'), isRemote ? ':' : '=', words.badLine);
    const offered = linesOf(text('tools'));
    const place: ConnectorDefinition = isRemote
      ? { url: keep ? undefined : text('url'), headers: pairs }
      : {
          command: text('command').trim(),
          // Lines cannot spell every argument, such as an empty one.
          args: text('args') === args.join('\n') ? args : linesOf(text('args')),
          dependencies: linesOf(text('dependencies')),
          env: pairs,
        };
    await berth.connectors.set(name, {
      ...place,
      description: text('description'),
      tools: offered.length > 0 ? offered : undefined,
      timeout: Number(text('timeout')),
      keep_values: keep,
    });
  };

  return (
    <FormDialog
      wide
      title={before ? admin.editTitle(before.name) : words.add}
      description={before ? words.editLead : words.trust}
      submit={common.save}
      onSubmit={save}
      onClose={onClose}
    >
      {!before && (
        <Columns>
          <Input name="name" label={common.name} hint={words.nameHint} maxLength={24} verbatim />
          <Select
            label={words.kind}
            options={words.kinds}
            value={kind}
            onChange={({ target }) => setKind(target.value as typeof kind)}
          />
        </Columns>
      )}
      <Input
        name="description"
        label={admin.description}
        defaultValue={before?.description}
        maxLength={300}
        optional
      />
      {!isRemote && (
        <>
          <Input
            name="command"
            label={words.command}
            hint={words.commandHint}
            defaultValue={command ?? ''}
            verbatim
          />
          <Columns>
            <TextArea
              name="args"
              label={words.args}
              hint={words.argsHint}
              defaultValue={args.join('\n')}
              optional
              verbatim
              rows={2}
            />
            <TextArea
              name="dependencies"
              label={words.packages}
              hint={words.packagesHint}
              defaultValue={before?.dependencies.join('\n')}
              optional
              verbatim
              rows={2}
            />
          </Columns>
        </>
      )}
      {stored.length > 0 && (
        <Checkbox
          label={words.keep(stored.join(', '))}
          hint={words.keepHint}
          checked={keep}
          onChange={({ target }) => setKeep(target.checked)}
        />
      )}
      {!keep && isRemote && (
        <Input name="url" type="url" label={words.url} placeholder="https://example.com/mcp" verbatim />
      )}
      {!keep && (
        <TextArea
          key={kind}
          name="pairs"
          label={isRemote ? words.headers : words.variables}
          hint={[
            ...(isRemote ? [words.headersHint] : [words.variablesHint, words.variablesSeen]),
            words.ownValue,
          ].join(' ')}
          defaultValue={keys.map((key) => (isRemote ? `${key}: ` : `${key}=`)).join('\n')}
          optional
          verbatim
          rows={2}
        />
      )}
      <Columns>
        <TextArea
          name="tools"
          label={words.tools}
          hint={admin.eachLine}
          defaultValue={tools?.join('\n')}
          optional
          verbatim
          rows={2}
        />
        <Input
          name="timeout"
          type="number"
          label={words.timeout}
          min={1}
          max={LIMITS.maxTimeoutSeconds}
          defaultValue={timeout}
        />
      </Columns>
    </FormDialog>
  );
}

/** An empty value is refused, or one that was not typed again would be wiped unnoticed. */
function pairsOf(
  text: string,
  sign: string,
  refusal: (line: number, form: string) => string,
): Record<string, string> {
  return Object.fromEntries(
    linesOf(text).map((line, index) => {
      const at = line.indexOf(sign);
      if (at < 1 || at === line.length - 1) throw new Refusal(refusal(index + 1, sign));
      return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
    }),
  );
}

import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { LIMITS } from '../../core/limits.ts';
import type { Schedule } from '../../schedules/schedule.ts';
import { berth } from '../api.ts';
import { optionsOf } from '../chat/models.ts';
import { useCommon } from '../i18n/common.ts';
import { FormDialog } from '../ui/dialog.tsx';
import { Input, Select, TextArea } from '../ui/field.tsx';
import type { Fields } from '../ui/form.tsx';
import { WhenFields, whenOf } from './when.tsx';
import { useScheduleWords } from './words.ts';

interface Props {
  /** Without one, it makes a new schedule. */
  start?: Schedule;
  zone: string;
  onClose(): void;
}

export function ScheduleDialog({ start, zone, onClose }: Props): ReactNode {
  const [words, common] = [useScheduleWords(), useCommon()];
  const [kind, setKind] = useState<'prompt' | 'command'>(start?.command ? 'command' : 'prompt');
  const agents = useQuery({ queryKey: ['agents', {}], queryFn: () => berth.chat.agents() });
  const ids = agents.data?.agents.map(({ id }) => id) ?? [];
  function save(fields: Fields): Promise<unknown> {
    const name = fields.text('name');
    const input = {
      // A name that was made from the text goes on following it.
      ...(name !== start?.name && { name }),
      [kind]: fields.text('text').replaceAll('\r\n', '\n'),
      ...(fields.has('agent') && { agent: fields.text('agent') }),
      ...whenOf(fields, words.pickDay, zone, start),
    };
    return start ? berth.schedules.update(start.id, input) : berth.schedules.create(input);
  }
  return (
    <FormDialog title={start?.name ?? words.add} submit={common.save} onSubmit={save} onClose={onClose}>
      <Select
        label={words.what}
        options={words.kinds}
        value={kind}
        onChange={({ target }) => setKind(target.value as typeof kind)}
      />
      <TextArea
        label={words[kind]}
        hint={words.hints[kind]}
        name="text"
        verbatim={kind === 'command'}
        defaultValue={start?.command ?? start?.prompt ?? ''}
      />
      {kind === 'prompt' && ids.length > 1 && (
        <Select
          label={words.agent}
          name="agent"
          options={optionsOf(ids)}
          defaultValue={start?.prompt ? start.agent : ids[0]}
        />
      )}
      <WhenFields start={start} zone={zone} />
      <Input
        label={common.name}
        name="name"
        optional
        maxLength={LIMITS.titleCharacters}
        defaultValue={start?.name}
      />
    </FormDialog>
  );
}

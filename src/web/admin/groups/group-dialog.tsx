import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Group } from '../../../policy/group.ts';
import { berth } from '../../api.ts';
import { useCommon } from '../../i18n/common.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, Input, Select, TextArea } from '../../ui/field.tsx';
import type { Fields } from '../../ui/form.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Refusal } from '../../ui/problem.tsx';
import { linesOf } from '../lists.ts';
import { Choices, Columns, Fieldset } from '../parts.tsx';
import { notePending } from '../pending.tsx';
import { useAdminWords } from '../words.ts';
import { RulesEditor } from './rules-editor.tsx';
import { useGroupWords } from './words.ts';

export interface Editing {
  /** A new one starts as a copy of this. */
  group: Group;
  isNew: boolean;
}

interface PartProps {
  draft: Group;
  set(change: Partial<Group>): void;
}

/** The draft is the whole group, so a field that nobody touches is sent back as it came. */
export function GroupDialog({ group, isNew, onClose }: Editing & { onClose(): void }): ReactNode {
  const words = useGroupWords();
  const admin = useAdminWords();
  const common = useCommon();
  const [draft, setDraft] = useState(isNew ? { ...group, description: '' } : group);
  const set = (change: Partial<Group>) => setDraft({ ...draft, ...change });
  const save = async ({ text }: Fields) => {
    const name = isNew ? text('name').trim().toLowerCase() : group.name;
    if (draft.approvers.length === 0) throw new Refusal(words.needsApprover);
    if (draft.agents?.length === 0) throw new Refusal(words.needsAgent);
    if (isNew && (await berth.groups.list()).groups.some((each) => each.name === name))
      throw new Refusal(admin.taken(name));
    notePending(await berth.groups.set(name, draft));
  };
  return (
    <FormDialog
      wide
      title={isNew ? words.add : admin.editTitle(group.name)}
      description={isNew ? words.copyOf(group.name) : words.follows}
      submit={common.save}
      onSubmit={save}
      onClose={onClose}
    >
      {isNew && (
        <Input
          name="name"
          label={common.name}
          hint={words.nameHint}
          pattern="\s*[a-zA-Z0-9][\w\-]{0,31}\s*"
          verbatim
        />
      )}
      <Input
        label={admin.description}
        optional
        maxLength={300}
        value={draft.description}
        onChange={({ target }) => set({ description: target.value })}
      />
      <Reach draft={draft} set={set} />
      <Approvers draft={draft} set={set} />
      <Agents draft={draft} set={set} />
      <RulesEditor initial={group.rules} onChange={(rules) => set({ rules })} />
    </FormDialog>
  );
}

function Reach({ draft, set }: PartProps): ReactNode {
  const words = useGroupWords();
  return (
    <>
      <Columns>
        <Select
          label={words.profile}
          hint={words.profiles[draft.profile]}
          options={words.profileNames}
          value={draft.profile}
          onChange={({ target }) => set({ profile: target.value as Group['profile'] })}
        />
        <Select
          label={words.network}
          hint={words.networks[draft.network]}
          options={words.networkNames}
          value={draft.network}
          onChange={({ target }) => set({ network: target.value as Group['network'] })}
        />
      </Columns>
      {draft.network === 'internet' && (
        <TextArea
          label={words.allowList}
          hint={words.allowListHint}
          optional
          verbatim
          rows={2}
          defaultValue={draft.network_allow.join('\n')}
          onChange={({ target }) => set({ network_allow: linesOf(target.value) })}
        />
      )}
      <Checkbox
        label={words.memory}
        checked={draft.shared_memory}
        onChange={({ target }) => set({ shared_memory: target.checked })}
      />
      <Checkbox
        label={words.scrub}
        checked={draft.scrub === 'broad'}
        onChange={({ target }) => set({ scrub: target.checked ? 'broad' : 'standard' })}
      />
    </>
  );
}

function Approvers({ draft: { approvers }, set }: PartProps): ReactNode {
  const words = useGroupWords();
  const isRole = (name: string) => Object.hasOwn(words.deciders, name);
  return (
    <Fieldset legend={words.approvers}>
      <Choices<string>
        options={words.deciders}
        chosen={approvers}
        onChange={(approvers) => set({ approvers })}
      />
      <Input
        label={words.named}
        hint={words.namedHint}
        optional
        verbatim
        defaultValue={approvers.filter((name) => !isRole(name)).join(', ')}
        onChange={({ target }) =>
          set({ approvers: [...approvers.filter(isRole), ...(target.value.match(/[^\s,]+/g) ?? [])] })
        }
      />
    </Fieldset>
  );
}

function Agents({ draft: { agents, default_agent }, set }: PartProps): ReactNode {
  const words = useGroupWords();
  // A group may name an agent that is missing just now.
  const [named] = useState(agents ?? []);
  const query = useQuery({ queryKey: ['admin', 'agents'], queryFn: () => berth.groups.agents() });
  const optionsOf = (ids: string[]) => Object.fromEntries(ids.map((id) => [id, id]));
  return (
    <Fieldset legend={words.agents}>
      <Loaded query={query}>
        {({ agents: all }) => {
          const ids = all.map(({ id }) => id);
          const starters = all.flatMap(({ id, kind }) =>
            kind === 'chat' && (agents?.includes(id) ?? true) ? id : [],
          );
          return (
            <>
              <Checkbox
                label={words.allAgents}
                checked={!agents}
                onChange={({ target }) => set({ agents: target.checked ? null : [] })}
              />
              {agents && (
                <Choices
                  options={optionsOf([...ids, ...named])}
                  chosen={agents}
                  onChange={(agents) => set({ agents })}
                />
              )}
              <Select
                label={words.defaultAgent}
                optional
                options={{ '': words.usualAgent, ...optionsOf(starters.concat(default_agent ?? [])) }}
                value={default_agent ?? ''}
                onChange={({ target }) => set({ default_agent: target.value || null })}
              />
            </>
          );
        }}
      </Loaded>
    </Fieldset>
  );
}

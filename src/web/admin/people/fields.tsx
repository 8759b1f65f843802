import { type ReactNode, useState } from 'react';
import type { Role } from '../../../core/roles.ts';
import { useCommon } from '../../i18n/common.ts';
import { Select } from '../../ui/field.tsx';
import { useDescription } from '../groups/description.ts';
import { useGroups } from '../lists.ts';
import { usePeopleWords } from './words.ts';

export function RoleField({
  initial = 'operator',
  noAdmin,
}: {
  initial?: Role;
  noAdmin?: boolean;
}): ReactNode {
  const words = usePeopleWords();
  const { admin, ...lower } = useCommon().roles;
  const [role, setRole] = useState(initial);
  return (
    <Select
      name="role"
      label={words.role}
      hint={words.roles[role]}
      options={noAdmin ? lower : { ...lower, admin }}
      value={role}
      onChange={({ target }) => setRole(target.value as Role)}
    />
  );
}

export function GroupField({
  initial = 'default',
  onChange,
}: {
  initial?: string;
  onChange?(group: string): void;
}): ReactNode {
  const words = usePeopleWords();
  const describe = useDescription();
  const groups = useGroups().data ?? [];
  const [name, setName] = useState(initial);
  const group = groups.find((each) => each.name === name);
  return (
    <Select
      name="group"
      label={words.group}
      hint={`${group ? describe(group) : ''} ${name === 'default' ? words.forAChild : ''}`.trim()}
      options={Object.fromEntries([initial, ...groups.map((each) => each.name)].map((each) => [each, each]))}
      value={name}
      onChange={({ target }) => {
        setName(target.value);
        onChange?.(target.value);
      }}
    />
  );
}

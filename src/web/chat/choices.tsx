import type { ReactNode } from 'react';
import { useSession } from '../session.tsx';
import { useSwitchGroup } from '../settings/switch-group.ts';
import styles from './composer.module.css';
import { optionsOf } from './models.ts';
import { useChatWords } from './words.ts';

interface Props {
  label: string;
  options: Record<string, string>;
  /** Default: the first. */
  value: string | undefined;
  onChange(value: string): void;
}

/** Shown only if there is something to choose. */
export function Choice({ label, options, value, onChange }: Props): ReactNode {
  const entries = Object.entries(options);
  if (entries.length < 2) return null;
  return (
    <select
      className={styles.choice}
      aria-label={label}
      title={label}
      value={value ?? entries[0]?.[0]}
      onChange={({ target }) => onChange(target.value)}
    >
      {entries.map(([id, name]) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}

export function GroupChoice(): ReactNode {
  const words = useChatWords();
  const { user, allowed_groups: groups } = useSession();
  const ask = useSwitchGroup();
  if (!ask) return null;
  return (
    <Choice
      label={words.group}
      options={optionsOf(groups.map(({ name }) => name))}
      value={user.group}
      onChange={ask}
    />
  );
}

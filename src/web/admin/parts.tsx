import type { ReactNode } from 'react';
import { Checkbox } from '../ui/field.tsx';
import styles from './admin.module.css';

export function Fieldset({
  legend,
  hint,
  children,
}: {
  legend: string;
  hint?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <fieldset className={styles.fieldset}>
      <legend>{legend}</legend>
      {hint && <small>{hint}</small>}
      {children}
    </fieldset>
  );
}

/** Fields side by side, where there is room. */
export function Columns({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.columns}>{children}</div>;
}

interface ChoicesProps<Value extends string> {
  options: Record<Value, string>;
  chosen: Value[];
  onChange(chosen: Value[]): void;
}

/** Any number of `options`, which maps each value to its label. A chosen value that is not among them stays. */
export function Choices<Value extends string>({ options, chosen, onChange }: ChoicesProps<Value>): ReactNode {
  return (
    <div className={styles.choices}>
      {(Object.keys(options) as Value[]).map((value) => (
        <Checkbox
          key={value}
          label={options[value]}
          checked={chosen.includes(value)}
          onChange={({ target }) =>
            onChange(target.checked ? [...chosen, value] : chosen.filter((each) => each !== value))
          }
        />
      ))}
    </div>
  );
}

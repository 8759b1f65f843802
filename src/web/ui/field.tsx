import { type ComponentProps, type ReactNode, useId } from 'react';
import { useCommon } from '../i18n/common.ts';
import { classes } from './classes.ts';
import styles from './field.module.css';

interface Labelled {
  label: string;
  hint?: ReactNode;
  /** Says so beside the label. Any other field is required. */
  optional?: boolean;
  /** For a search box or a toolbar, whose label only a screen reader needs. It is not required. */
  bare?: boolean;
}

interface Typed extends Labelled {
  /** A name, an address or code, which a phone must not correct. */
  verbatim?: boolean;
}

const VERBATIM = { autoCapitalize: 'none', autoCorrect: 'off', autoComplete: 'off', spellCheck: false };

export function Input({
  label,
  hint,
  optional,
  bare,
  verbatim,
  className,
  ...rest
}: Typed & ComponentProps<'input'>): ReactNode {
  return (
    <Field {...{ label, hint, optional, bare, className }}>
      {(shared) => <input {...shared} {...(verbatim && VERBATIM)} {...rest} />}
    </Field>
  );
}

export function TextArea({
  label,
  hint,
  optional,
  bare,
  verbatim,
  className,
  ...rest
}: Typed & ComponentProps<'textarea'>): ReactNode {
  return (
    <Field {...{ label, hint, optional, bare, className }}>
      {(shared) => (
        <textarea rows={3} data-verbatim={verbatim} {...shared} {...(verbatim && VERBATIM)} {...rest} />
      )}
    </Field>
  );
}

/** The browser's own, which is the best one on a phone. `options` maps each value to its label; as pairs, even numbers keep their order. */
export function Select(
  props: Labelled & ComponentProps<'select'> & { options: Record<string, string> | [string, string][] },
): ReactNode {
  const { label, hint, optional, bare, className, options, ...rest } = props;
  return (
    <Field {...{ label, hint, optional, bare, className }}>
      {(shared) => (
        <select {...shared} {...rest}>
          {(Array.isArray(options) ? options : Object.entries(options)).map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Checkbox({
  label,
  hint,
  ...rest
}: Pick<Labelled, 'label' | 'hint'> & ComponentProps<'input'>): ReactNode {
  return (
    <label className={styles.choice}>
      <input type="checkbox" {...rest} />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

interface Shared {
  id: string;
  className: string | undefined;
  required: boolean;
  'aria-describedby': string | undefined;
}

function Field(props: Labelled & { className?: string; children(shared: Shared): ReactNode }): ReactNode {
  const { label, hint, optional, bare, className, children } = props;
  const common = useCommon();
  const id = useId();
  return (
    <div className={classes(styles.field, className)}>
      <label htmlFor={id} className={bare ? 'unseen' : undefined}>
        {label}
        {optional && <small> ({common.optional})</small>}
      </label>
      {children({
        id,
        className: styles.control,
        required: !optional && !bare,
        'aria-describedby': hint ? `${id}-hint` : undefined,
      })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

import type { LucideIcon } from 'lucide-react';
import { Slot } from 'radix-ui';
import type { ComponentProps, ReactNode } from 'react';
import styles from './button.module.css';
import { classes } from './classes.ts';
import { Spinner } from './loading.tsx';

export interface ButtonProps extends ComponentProps<'button'> {
  tone?: 'plain' | 'primary' | 'ghost' | 'danger';
  small?: boolean;
  icon?: LucideIcon;
  /** It ignores clicks, and keeps the focus, which a disabled button would lose. */
  busy?: boolean;
  /** Gives the look to its one child, such as a link. */
  asChild?: boolean;
}

export function Button(props: ButtonProps): ReactNode {
  const { tone = 'plain', small, icon: Icon, busy, asChild, className, children, onClick, ...rest } = props;
  const Element = asChild ? Slot.Root : 'button';
  return (
    <Element
      type={asChild ? undefined : 'button'}
      className={classes(styles.button, styles[tone], small && styles.small, className)}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      <Slot.Slottable>{children}</Slot.Slottable>
    </Element>
  );
}

export function IconButton({
  label,
  className,
  ...rest
}: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <Button
      tone="ghost"
      aria-label={label}
      title={label}
      className={classes(styles.square, className)}
      {...rest}
    />
  );
}

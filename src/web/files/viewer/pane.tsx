import type { ComponentProps, ReactNode } from 'react';
import { classes } from '../../ui/classes.ts';
import styles from './viewer.module.css';

/** The part of the viewer that scrolls. */
export function Pane({
  label,
  className,
  ...rest
}: { label: string } & ComponentProps<'section'>): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: Without it, a keyboard cannot scroll this in every browser.
  return <section className={classes(styles.pane, className)} aria-label={label} tabIndex={0} {...rest} />;
}

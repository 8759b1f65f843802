import type { ReactNode } from 'react';
import styles from './shell.module.css';

export function Brand(): ReactNode {
  return (
    <span className={styles.brand}>
      <img src="/assets/icon.svg" alt="" width="28" height="28" />
      Berth
    </span>
  );
}

import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommon } from '../i18n/common.ts';
import styles from './loading.module.css';

export function Spinner(): ReactNode {
  return <LoaderCircle className={styles.spinner} />;
}

/** Stands in for a list or a text. It appears late, so that a quick answer does not flicker. */
export function Loading(): ReactNode {
  const common = useCommon();
  return (
    <div className={styles.skeleton} role="status" aria-busy="true" aria-label={common.loading}>
      <i />
      <i />
      <i />
    </div>
  );
}

import type { ReactNode } from 'react';
import { LANGUAGES, type Language, language } from '../i18n/language.ts';
import { Brand } from '../shell/brand.tsx';
import { Select } from '../ui/field.tsx';
import { Card, useTitle } from '../ui/page.tsx';
import styles from './entry.module.css';
import { useEntryWords } from './words.ts';

interface Props {
  title: string;
  lead?: string;
  wide?: boolean;
  below?: ReactNode;
  children: ReactNode;
}

/** A page with no navigation. */
export function Frame({ title, lead, wide, below, children }: Props): ReactNode {
  const words = useEntryWords();
  useTitle(title);
  return (
    <main className={styles.frame} data-wide={wide}>
      <div className={styles.top}>
        <Brand />
        <Select
          bare
          label={words.language}
          options={LANGUAGES}
          value={language.use()}
          onChange={({ target }) => language.set(target.value as Language)}
        />
      </div>
      <Card>
        <h1>{title}</h1>
        {lead && <p className="quiet">{lead}</p>}
        {children}
      </Card>
      <div className={styles.below}>{below}</div>
    </main>
  );
}

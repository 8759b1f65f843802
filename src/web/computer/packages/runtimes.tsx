import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { berth } from '../../api.ts';
import { Loaded } from '../../ui/loaded.tsx';
import { Card, Section } from '../../ui/page.tsx';
import { revision } from './changes.tsx';
import styles from './packages.module.css';
import { usePackageWords } from './words.ts';

const NAMES = { python: 'Python', pip: 'pip', node: 'Node.js', npm: 'npm', apt: 'apt' };

export function Runtimes(): ReactNode {
  const words = usePackageWords();
  const query = useQuery({
    queryKey: ['computer', 'runtimes', revision.use()],
    queryFn: () => berth.packages.runtimes(),
    placeholderData: keepPreviousData,
    staleTime: 'static',
  });
  return (
    <Section title={words.runtimes}>
      <Loaded query={query}>
        {({ runtimes }) => (
          <Card>
            <dl className={styles.runtimes}>
              {runtimes.map(({ name, version }) => (
                <div key={name}>
                  <dt>{NAMES[name]}</dt>
                  <dd>{version ?? words.lacking}</dd>
                </div>
              ))}
            </dl>
          </Card>
        )}
      </Loaded>
    </Section>
  );
}

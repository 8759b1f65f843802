import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useCommon } from '../i18n/common.ts';
import { Button, type ButtonProps } from './button.tsx';
import { List } from './list.tsx';
import styles from './more.module.css';

const PAGE = 50;

/** A list that draws only its start, since it may have thousands of rows. */
export function LongList({ empty, children }: { empty?: ReactNode; children: ReactNode[] }): ReactNode {
  const [shown, setShown] = useState(PAGE);
  return (
    <div className="stack">
      <List empty={empty}>{children.slice(0, shown)}</List>
      {children.length > shown && <ShowMore onClick={() => setShown(shown + PAGE)} />}
    </div>
  );
}

/** For what the daemon gives a page at a time. */
export function NextPage({ query, ...look }: { query: UseInfiniteQueryResult } & ButtonProps): ReactNode {
  if (!query.hasNextPage) return null;
  return <ShowMore {...look} busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()} />;
}

export function ShowMore(props: ButtonProps): ReactNode {
  return (
    <Button className={styles.more} {...props}>
      {useCommon().showMore}
    </Button>
  );
}

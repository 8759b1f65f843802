import { type ReactNode, useState } from 'react';
import { useCommon } from '../i18n/common.ts';
import { Button } from '../ui/button.tsx';
import { List } from '../ui/list.tsx';
import styles from './skills.module.css';

const PAGE = 50;

interface Props<Item> {
  items: Item[];
  empty?: ReactNode;
  children(item: Item): ReactNode;
}

/** A list that draws only its start, since it may have thousands of rows. */
export function Paged<Item>({ items, empty, children }: Props<Item>): ReactNode {
  const common = useCommon();
  const [shown, setShown] = useState(PAGE);
  return (
    <div className="stack">
      <List empty={empty}>{items.slice(0, shown).map(children)}</List>
      {items.length > shown && (
        <Button className={styles.centred} onClick={() => setShown(shown + PAGE)}>
          {common.showMore}
        </Button>
      )}
    </div>
  );
}

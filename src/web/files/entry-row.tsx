import { type ComponentProps, memo, type ReactNode, type RefObject, useState } from 'react';
import { Link } from 'wouter';
import { useCommon } from '../i18n/common.ts';
import { useFormat } from '../i18n/format.ts';
import { Actions } from '../ui/menu.tsx';
import { Badge } from '../ui/note.tsx';
import styles from './entries.module.css';
import { type FolderEntry, isLocked } from './listing.ts';
import { iconOf } from './names.ts';
import { hrefOf } from './place.ts';
import { useFileWords } from './words.ts';

export const ROW_PIXELS = 48;

export interface RowHandlers {
  toggle(name: string, range: boolean): void;
  focus(index: number): void;
  menu(entry: FolderEntry): ComponentProps<typeof Actions>['items'];
}

interface Props {
  entry: FolderEntry;
  path: string;
  name: string;
  index: number;
  count: number;
  /** Undefined where nothing can be selected. */
  selected: boolean | undefined;
  scrolling: boolean;
  handlers: RefObject<RowHandlers | null>;
}

export const EntryRow = memo(function EntryRow(props: Props): ReactNode {
  const { entry, path, name, index, count, selected, scrolling, handlers } = props;
  const [words, common, format] = [useFileWords(), useCommon(), useFormat()];
  // A menu costs more than all the rest of a row, so a row that flies by gets none.
  const [settled, setSettled] = useState(!scrolling);
  if (!settled && !scrolling) setSettled(true);
  const Icon = iconOf(path, entry.type);
  return (
    <li
      className={styles.row}
      style={{ top: index * ROW_PIXELS, height: ROW_PIXELS }}
      aria-posinset={index + 1}
      aria-setsize={count}
      data-selected={selected}
      onFocus={() => handlers.current?.focus(index)}
    >
      {selected !== undefined && (
        <label className={styles.check}>
          <input
            type="checkbox"
            aria-label={words.select(name)}
            checked={selected}
            onChange={({ nativeEvent }) =>
              handlers.current?.toggle(entry.name, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
            }
          />
        </label>
      )}
      <Icon className={styles.icon} data-type={entry.type} />
      <div className={styles.words}>
        <div className={styles.name}>
          <Link href={hrefOf(path)} className="one-line" title={name}>
            {name}
          </Link>
          {isLocked(entry.writable, entry.area) && <Badge>{common.readOnly}</Badge>}
        </div>
        <small>{entry.modified_ms !== 0 && format.moment(entry.modified_ms)}</small>
        <small>{entry.type === 'file' && format.bytes(entry.size)}</small>
      </div>
      <div className={styles.menu}>
        {settled && <Actions name={name} items={handlers.current?.menu(entry) ?? []} />}
      </div>
    </li>
  );
});

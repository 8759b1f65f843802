import { ArrowDown, ArrowUp, FolderInput, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommon } from '../i18n/common.ts';
import { Button } from '../ui/button.tsx';
import styles from './entries.module.css';
import files from './files.module.css';
import { type Column, order, sortBy } from './order.ts';
import type { Selection } from './selection.ts';
import { useFileWords } from './words.ts';

interface Props {
  count: number;
  /** None where nothing can be changed. */
  selection: Selection | undefined;
  deleting: boolean;
  onMove(): void;
  onDelete(): void;
}

/** The columns, or what can be done with the rows that are selected. */
export function EntriesHead({ count, selection, deleting, onMove, onDelete }: Props): ReactNode {
  const [words, common] = [useFileWords(), useCommon()];
  const selected = selection?.entries.length ?? 0;
  return (
    <div className={styles.head}>
      {selection && (
        <label className={styles.check}>
          <input
            type="checkbox"
            aria-label={words.selectAll}
            checked={selected === count}
            ref={(box) => {
              if (box) box.indeterminate = selected > 0 && selected < count;
            }}
            onChange={() => selection.setAll(selected === 0)}
          />
        </label>
      )}
      {selected > 0 ? (
        <div className={styles.chosen}>
          <b role="status">{words.selected(selected)}</b>
          <Button small icon={FolderInput} className={files.shrinks} onClick={onMove}>
            <span>{words.move}</span>
          </Button>
          <Button
            small
            icon={Trash2}
            tone="danger"
            className={files.shrinks}
            busy={deleting}
            onClick={onDelete}
          >
            <span>{common.delete}</span>
          </Button>
        </div>
      ) : (
        <div className={styles.columns}>
          <div>
            <Sorter column="name" label={common.name} />
            <span className={styles.count}>{words.items(count)}</span>
          </div>
          <Sorter column="modified" label={words.modified} />
          <Sorter column="size" label={words.size} />
        </div>
      )}
    </div>
  );
}

function Sorter({ column, label }: { column: Column; label: string }): ReactNode {
  const words = useFileWords();
  const by = order.use();
  const [Arrow, way] = by.startsWith('-') ? [ArrowDown, words.descending] : [ArrowUp, words.ascending];
  return (
    <button type="button" onClick={() => sortBy(column)}>
      {label}
      {by.endsWith(column) && <Arrow role="img" aria-label={way} />}
    </button>
  );
}

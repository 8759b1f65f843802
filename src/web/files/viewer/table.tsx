import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { LIMITS } from '../../../core/limits.ts';
import { useFormat } from '../../i18n/format.ts';
import { IconButton } from '../../ui/button.tsx';
import { nameOf } from '../paths.ts';
import { Pane } from './pane.tsx';
import { rowsOf } from './rows.ts';
import styles from './table.module.css';
import viewer from './viewer.module.css';
import { useViewerWords } from './words.ts';

const PAGE_ROWS = 200;
const NUMBER = /^[-+−]?[€$£]?\s?\d[\d.,'\s]*[%€]?$/;

export default function Table({ path, text }: { path: string; text: string }): ReactNode {
  const words = useViewerWords();
  const format = useFormat();
  const [head = [], ...rows] = useMemo(() => rowsOf(text), [text]);
  const [wanted, setPage] = useState(0);
  const last = Math.max(0, Math.ceil(rows.length / PAGE_ROWS) - 1);
  const page = Math.min(wanted, last);
  const first = page * PAGE_ROWS;
  const shown = rows.slice(first, first + PAGE_ROWS);
  const width = Math.max(head.length, ...shown.map((row) => row.length));
  const numeric = Array.from({ length: Math.min(width, LIMITS.viewedColumns) }, (_, at) =>
    shown.every((row) => !row[at] || NUMBER.test(row[at])),
  );
  const cells = (Cell: 'th' | 'td', row: string[]): ReactNode =>
    numeric.map((isNumber, at) => (
      <Cell key={at} data-number={isNumber}>
        <div>{row[at]}</div>
      </Cell>
    ));
  return (
    <>
      <Pane key={page} label={nameOf(path)}>
        <table className={styles.table}>
          <thead>
            <tr>{cells('th', head)}</tr>
          </thead>
          <tbody>
            {shown.map((row, at) => (
              <tr key={at}>{cells('td', row)}</tr>
            ))}
          </tbody>
        </table>
      </Pane>
      {width > LIMITS.viewedColumns && (
        <small className={viewer.foot}>{words.someColumns(format.number(LIMITS.viewedColumns))}</small>
      )}
      {last > 0 && (
        <div className={viewer.foot}>
          <small role="status">
            {words.rows(
              format.number(first + 1),
              format.number(first + shown.length),
              format.number(rows.length),
            )}
          </small>
          <div className={viewer.actions}>
            <IconButton
              small
              icon={ChevronLeft}
              label={words.earlierRows}
              disabled={page === 0}
              onClick={() => setPage(page - 1)}
            />
            <IconButton
              small
              icon={ChevronRight}
              label={words.laterRows}
              disabled={page === last}
              onClick={() => setPage(page + 1)}
            />
          </div>
        </div>
      )}
    </>
  );
}

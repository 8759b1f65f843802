import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import { Download } from 'lucide-react';
import {
  type KeyboardEvent,
  type ReactNode,
  useCallback,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { useCommon } from '../i18n/common.ts';
import type { FileActions } from './actions.tsx';
import type { Item } from './changes.ts';
import { download } from './download.ts';
import styles from './entries.module.css';
import { EntriesHead } from './entries-head.tsx';
import { EntryRow, ROW_PIXELS, type RowHandlers } from './entry-row.tsx';
import sheet from './files.module.css';
import type { FolderEntry, Listing } from './listing.ts';
import { useNames } from './names.ts';
import { childOf } from './paths.ts';
import { useSelection } from './selection.ts';
import { useFileWords } from './words.ts';

/** How far each folder was scrolled, for coming back from one of its files. */
const offsets = new Map<string, number>();

interface Props {
  folder: Listing;
  entries: FolderEntry[];
  actions: FileActions;
}

/** Only the rows in view are drawn, and the one with the focus. */
export function Entries({ folder, entries, actions }: Props): ReactNode {
  const [words, common, nameFor] = [useFileWords(), useCommon(), useNames()];
  const scroller = useRef<HTMLDivElement>(null);
  const selection = useSelection(entries);
  const [focused, setFocused] = useState<{ name: string; index: number; byKey: boolean }>();
  // By its name, since rows come and go above it. One that has gone passes the focus to the next.
  const current = useMemo(() => {
    const found = focused ? entries.findIndex(({ name }) => name === focused.name) : 0;
    return found === -1 ? Math.min(focused?.index ?? 0, entries.length - 1) : found;
  }, [entries, focused]);
  const focus = (index: number, byKey: boolean): void =>
    setFocused({ name: entries[index]?.name ?? '', index, byKey });
  const rows = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PIXELS,
    initialOffset: () => offsets.get(folder.path) ?? 0,
    overscan: 6,
    useFlushSync: false,
    rangeExtractor: useCallback<typeof defaultRangeExtractor>(
      (range) => [...new Set([...defaultRangeExtractor(range), current])].sort((a, b) => a - b),
      [current],
    ),
  });
  useLayoutEffect(() => {
    if (!focused) return;
    const link = scroller.current?.querySelector<HTMLElement>(`[aria-posinset="${current + 1}"] a`);
    const name = entries[current]?.name ?? '';
    if (focused.byKey) link?.focus();
    else if (name !== focused.name && document.activeElement === document.body)
      link?.focus({ preventScroll: true });
    if (focused.byKey || focused.index !== current || focused.name !== name)
      setFocused({ name, index: current, byKey: false });
  }, [focused, current, entries]);

  const itemOf = ({ name, type }: FolderEntry): Item => ({ path: childOf(folder.path, name), type });
  const chosen = (): Item[] => selection.entries.map(itemOf);
  // Through a ref, so that a row need not be drawn again whenever the list is.
  const handlers = useRef<RowHandlers>(null);
  handlers.current = {
    toggle: selection.toggle,
    focus: (index) => entries[index]?.name !== focused?.name && focus(index, false),
    menu: (entry) => [
      (entry.type === 'file' || entry.type === 'directory') && {
        label: entry.type === 'file' ? common.download : words.zip,
        icon: Download,
        onSelect: () => download(itemOf(entry)),
      },
      ...(entry.writable && !entry.area ? actions.changes(itemOf(entry)) : []),
    ],
  };

  function onKeyDown(event: KeyboardEvent): void {
    const entry = entries[current];
    // React also brings the keys of a row's menu here.
    if (!entry || event.defaultPrevented || !event.currentTarget.contains(event.target as Node)) return;
    const steps: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, End: Infinity, Home: -Infinity };
    const step = steps[event.key];
    if (step) focus(Math.max(0, Math.min(current + step, entries.length - 1)), true);
    else if (!folder.writable || entry.area || event.repeat) return;
    else if (event.key === 'F2') actions.rename(itemOf(entry));
    else if (event.key === 'Delete')
      actions.delete(selection.entries.length > 0 ? chosen() : [itemOf(entry)]);
    else if (event.key === 'Escape') selection.setAll(false);
    else if (event.key === 'a' && (event.ctrlKey || event.metaKey)) selection.setAll(true);
    else if (event.key === ' ' && event.target instanceof HTMLAnchorElement)
      selection.toggle(entry.name, event.shiftKey);
    else return;
    event.preventDefault();
  }

  return (
    <div className={sheet.sheet}>
      <EntriesHead
        count={entries.length}
        selection={folder.writable ? selection : undefined}
        deleting={actions.deleting}
        onMove={() => actions.move(chosen())}
        onDelete={() => actions.delete(chosen())}
      />
      <div
        ref={scroller}
        className={styles.scroller}
        onScroll={({ currentTarget }) => offsets.set(folder.path, currentTarget.scrollTop)}
      >
        <ul aria-label={nameFor(folder.path)} style={{ height: rows.getTotalSize() }} onKeyDown={onKeyDown}>
          {rows.getVirtualItems().map(({ index }) => {
            const entry = entries[index];
            if (!entry) return null;
            const { path } = itemOf(entry);
            return (
              <EntryRow
                key={entry.name}
                {...{ entry, path, index, handlers }}
                name={entry.area ? nameFor(path) : entry.name}
                count={entries.length}
                selected={folder.writable ? selection.has(entry.name) : undefined}
                scrolling={rows.isScrolling}
              />
            );
          })}
        </ul>
      </div>
    </div>
  );
}

import { FolderOpen } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { queries } from '../api.ts';
import { Note } from '../ui/note.tsx';
import { Empty } from '../ui/page.tsx';
import { useFileActions } from './actions.tsx';
import { Entries } from './entries.tsx';
import styles from './files.module.css';
import { Header } from './header.tsx';
import { isLocked, type Listing, listingKey } from './listing.ts';
import { hiddenFiles, order, sorted } from './order.ts';
import { usePlace } from './place.ts';
import { Results } from './search.tsx';
import { Toolbar } from './toolbar.tsx';
import { useIntake } from './upload/intake.tsx';
import { useFileWords } from './words.ts';

export function FolderView({ folder }: { folder: Listing }): ReactNode {
  const words = useFileWords();
  const { path, area, writable, entries, truncated, version } = folder;
  const { search } = usePlace();
  const [by, hidden] = [order.use(), hiddenFiles.use()];
  const actions = useFileActions(area);
  const intake = useIntake(folder);

  const shown = useMemo(() => {
    // The home's other places stand beside it in the tree, and a level's README is written for agents.
    const own = entries.filter((entry) => (area.kind === 'index' ? entry.area : path !== '~' || !entry.area));
    return sorted(hidden === 'show' ? own : own.filter(({ name }) => !name.startsWith('.')), by);
  }, [entries, area.kind, path, hidden, by]);

  const seen = useRef(version);
  useEffect(() => {
    if (seen.current !== version) void queries.invalidateQueries({ queryKey: listingKey(path, 'folders') });
    seen.current = version;
  }, [path, version]);

  const hint =
    area.kind === 'index'
      ? words.nothingShared
      : area.kind === 'memory'
        ? words.noNotes
        : writable && words.dropHint;
  return (
    <>
      <Header
        path={path}
        title={search ? words.resultsFor(words.quoted(search)) : undefined}
        locked={isLocked(writable, area.kind)}
      />
      <Toolbar folder={folder} onUpload={intake.take} onHistory={() => actions.history(path, writable)} />
      {area.kind === 'container' && !`${path}/`.startsWith('/usr/local/') && <small>{words.fleeting}</small>}
      {truncated && <Note tone="warn">{words.crowded(entries.length)}</Note>}
      {search ? (
        <Results path={path} text={search} />
      ) : shown.length > 0 ? (
        <Entries folder={folder} entries={shown} actions={actions} />
      ) : (
        <div className={styles.sheet}>
          <Empty icon={FolderOpen} title={words.empty} description={hint} />
        </div>
      )}
      {intake.element}
      {actions.dialog}
    </>
  );
}

import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { berth } from '../api.ts';
import { List, Row } from '../ui/list.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Section } from '../ui/page.tsx';
import styles from './files.module.css';
import { iconOf, PLACES, useNames } from './names.ts';
import { hiddenFiles } from './order.ts';
import { parentOf, trailTo } from './paths.ts';
import { hrefOf } from './place.ts';
import { useFileWords } from './words.ts';

const MOST_LINES = 500;
const AROUND = 60;
// A search is costly, and runs only when it is asked for.
const ONCE = { staleTime: 'static', gcTime: 0 } as const;

export function Results({ path, text }: { path: string; text: string }): ReactNode {
  const [words, nameFor] = [useFileWords(), useNames()];
  const hidden = hiddenFiles.use() === 'show';
  const names = useQuery({
    queryKey: ['files', 'names', path, text, hidden],
    queryFn: ({ signal }) => berth.files.find({ path, name: text, hidden }, { signal }),
    ...ONCE,
  });
  const lines = useQuery({
    queryKey: ['files', 'lines', path, text],
    queryFn: ({ signal }) =>
      berth.tools.call(
        'grep_files',
        { path, pattern: text, literal: true, ignore_case: true, limit: MOST_LINES },
        { signal },
      ),
    ...ONCE,
  });
  const folderOf = (found: string): string => trailTo(parentOf(found), PLACES).map(nameFor).join(' › ');
  const isShown = (found: string): boolean =>
    hidden ||
    !trailTo(found, [path])
      .slice(1)
      .some((step) => nameFor(step).startsWith('.'));

  return (
    <div className={styles.scrolls}>
      <Section title={words.byName}>
        <Loaded query={names}>
          {({ entries, truncated }) => (
            <>
              <List empty={words.noName}>
                {entries.map(({ path, type }) => (
                  <Row
                    key={path}
                    icon={iconOf(path, type)}
                    title={nameFor(path)}
                    href={hrefOf(path)}
                    detail={folderOf(path)}
                  />
                ))}
              </List>
              {truncated && <small>{words.narrow}</small>}
            </>
          )}
        </Loaded>
      </Section>
      <Section title={words.byContent}>
        <Loaded query={lines}>
          {({ data: { matches, truncated } }) => (
            <>
              <List empty={words.noContent}>
                {matches
                  .filter(({ path }, index) => path !== matches[index - 1]?.path && isShown(path))
                  .map(({ path, text: line }) => (
                    <Row
                      key={path}
                      icon={iconOf(path, 'file')}
                      title={nameFor(path)}
                      href={hrefOf(path)}
                      detail={
                        <>
                          <p>{folderOf(path)}</p>
                          <Excerpt line={line} text={text} />
                        </>
                      }
                    />
                  ))}
              </List>
              {truncated && <small>{words.narrow}</small>}
            </>
          )}
        </Loaded>
      </Section>
    </div>
  );
}

function Excerpt({ line, text }: { line: string; text: string }): ReactNode {
  const start = line.toLowerCase().indexOf(text.toLowerCase());
  if (start === -1) return <p>{line.slice(0, 2 * AROUND)}</p>;
  const end = start + text.length;
  return (
    <p>
      {start > AROUND && '…'}
      {line.slice(Math.max(0, start - AROUND), start)}
      <mark>{line.slice(start, end)}</mark>
      {line.slice(end, end + AROUND)}
      {line.length > end + AROUND && '…'}
    </p>
  );
}

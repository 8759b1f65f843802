import { useInfiniteQuery } from '@tanstack/react-query';
import { FileText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { berth } from '../../api.ts';
import { Button } from '../../ui/button.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { NextPage } from '../../ui/more.tsx';
import { Empty } from '../../ui/page.tsx';
import { nameOf } from '../paths.ts';
import { NoPreview } from './no-preview.tsx';
import { Pane } from './pane.tsx';
import type { ViewerProps } from './props.ts';
import styles from './viewer.module.css';
import { useViewerWords } from './words.ts';

/** It waits to be asked, since reading one wakes the computer and counts as a tool call. */
export function Office(props: ViewerProps): ReactNode {
  const words = useViewerWords();
  const [asked, setAsked] = useState(false);
  if (asked) return <Extracted {...props} />;
  return (
    <Empty
      icon={FileText}
      title={words.office.title}
      description={words.office.about}
      actions={
        <Button tone="primary" onClick={() => setAsked(true)}>
          {words.office.show}
        </Button>
      }
    />
  );
}

function Extracted({ path, version }: ViewerProps): ReactNode {
  const query = useInfiniteQuery({
    queryKey: ['office-text', path, version],
    queryFn: async ({ pageParam, signal }) =>
      (await berth.tools.call('read_file', { path, ...pageParam }, { signal })).data,
    initialPageParam: {} as { start_line?: number; skip_bytes?: number },
    getNextPageParam: ({ next_line, next_skip_bytes }) =>
      next_line ? { start_line: next_line, skip_bytes: next_skip_bytes } : undefined,
    staleTime: 'static',
  });
  const text = query.data?.pages.map(({ content }) => content).join('');
  if (text?.trim() === '') return <NoPreview path={path} failed />;
  return (
    <Pane label={nameOf(path)}>
      <div className={styles.reading}>
        <Loaded query={query}>
          {() => (
            <p className={styles.extracted} dir="auto">
              {text}
            </p>
          )}
        </Loaded>
        <NextPage query={query} />
      </div>
    </Pane>
  );
}

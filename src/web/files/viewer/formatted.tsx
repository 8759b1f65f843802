import { lazy, type ReactNode } from 'react';
import { LIMITS } from '../../../core/limits.ts';
import { Code } from '../../ui/code.tsx';
import { nameOf, parentOf } from '../paths.ts';
import { Framed } from './framed.tsx';
import { kindOf } from './kinds.ts';
import { Pane } from './pane.tsx';
import styles from './viewer.module.css';
import { useViewerWords } from './words.ts';

const Markdown = lazy(async () => ({ default: (await import('../../ui/markdown.tsx')).Markdown }));
const Table = lazy(() => import('./table.tsx'));

const FRONT_MATTER = /^---\n(\w[\w-]*:.*?)\n---(?:\n|$)/s;

export function hasFormatted(path: string, size: number, text: string): boolean {
  const kind = kindOf(path);
  if (kind === 'markdown') return text.length <= LIMITS.viewedMarkdownCharacters;
  return kind === 'table' || (kind === 'page' && size <= LIMITS.wholeTextBytes);
}

/** A text file as it is meant to be read. */
export function Formatted(props: { path: string; size: number; text: string; etag: string }): ReactNode {
  const { path, size, text, etag } = props;
  const words = useViewerWords();
  const kind = kindOf(path);
  if (kind === 'page') return <Framed key={etag} path={path} size={size} etag={etag} />;
  if (text.trim() === '') return <p className={styles.blank}>{words.empty}</p>;
  if (kind === 'table') return <Table path={path} text={text} />;
  const [head = '', fields] = FRONT_MATTER.exec(text) ?? [];
  return (
    <Pane label={nameOf(path)}>
      <div className={styles.reading}>
        {fields && <Code text={fields} />}
        <Markdown text={text.slice(head.length)} base={parentOf(path)} />
      </div>
    </Pane>
  );
}

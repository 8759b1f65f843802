import { useQuery } from '@tanstack/react-query';
import { Eye, Pencil, TextIcon } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useEffect, useRef, useState } from 'react';
import { isApiError } from '../../../client/index.ts';
import { LIMITS } from '../../../core/limits.ts';
import { useCommon } from '../../i18n/common.ts';
import { Button } from '../../ui/button.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Loading } from '../../ui/loading.tsx';
import { Note } from '../../ui/note.tsx';
import { Problem } from '../../ui/problem.tsx';
import { Conflict } from './conflict.tsx';
import { Formatted, hasFormatted } from './formatted.tsx';
import { kindOf } from './kinds.ts';
import { NoPreview } from './no-preview.tsx';
import type { ViewerProps } from './props.ts';
import { readText, type TextFile } from './text-file.ts';
import { textKey, useEditing } from './use-editing.ts';
import styles from './viewer.module.css';
import { useViewerWords } from './words.ts';

const Editor = lazy(() => import('./editor.tsx'));

export default function Text(props: ViewerProps): ReactNode {
  const { path, version } = props;
  const query = useQuery({
    queryKey: textKey(path),
    queryFn: ({ signal }) => readText(path, signal),
    gcTime: 0,
  });
  const { refetch, isPending } = query;
  const read = useRef(version);
  useEffect(() => {
    // A first read is never begun again, and may be of the version before.
    if (isPending || read.current === version) return;
    read.current = version;
    void refetch();
  }, [version, isPending, refetch]);

  // A read that fails later must not take the editor from under the person's hands.
  if (query.data) return <Opened {...props} file={query.data} failure={query.error} />;
  return (
    <div className={styles.reading}>
      <Loaded query={query}>{() => null}</Loaded>
    </div>
  );
}

function Opened(props: ViewerProps & { file: TextFile; failure: Error | null }): ReactNode {
  const { path, size, writable, file, failure } = props;
  const words = useViewerWords();
  const common = useCommon();
  const gone = isApiError(failure, 'not_found');
  const editing = useEditing(path, file, gone);
  const { text, unsaved, conflict, saving } = editing;
  const editable = writable && !file.flaw;
  const [wantsText, setWantsText] = useState(unsaved || (editable && text === ''));
  const [comparing, setComparing] = useState(false);
  const canFormat = hasFormatted(path, size, text);
  const formatted = canFormat && !wantsText;
  const isPage = formatted && kindOf(path) === 'page';
  const error = editing.error ?? (gone ? null : failure);
  const save = (): void => (conflict ? setComparing(true) : editing.save());

  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (!(event.ctrlKey || event.metaKey) || event.altKey || event.key.toLowerCase() !== 's') return;
      event.preventDefault();
      save();
    };
    if (editable) addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });

  if (file.flaw === 'binary' && !unsaved) return <NoPreview path={path} />;
  return (
    <>
      <div className={styles.bar}>
        {canFormat && (
          <div className={styles.switch}>
            <Button
              small
              tone="ghost"
              icon={Eye}
              aria-pressed={formatted}
              onClick={() => setWantsText(false)}
            >
              <span>{words.preview}</span>
            </Button>
            <Button
              small
              tone="ghost"
              icon={editable ? Pencil : TextIcon}
              aria-pressed={!formatted}
              onClick={() => setWantsText(true)}
            >
              <span>{editable ? common.edit : words.text}</span>
            </Button>
          </div>
        )}
        <small role="status">
          {unsaved ? words.unsaved : editable && !formatted && !gone && common.saved}
        </small>
        <div className={styles.actions}>
          {unsaved && !conflict && !saving && (
            <Button small tone="ghost" onClick={editing.discard}>
              {words.discard}
            </Button>
          )}
          {editable && (unsaved || !formatted) && (
            <Button small tone={unsaved ? 'primary' : 'plain'} busy={saving} onClick={save}>
              {common.save}
            </Button>
          )}
        </div>
      </div>
      <div className={styles.notes}>
        {conflict && <Conflict theirs={file.text} {...{ editing, editable, comparing, setComparing }} />}
        {error && <Problem error={error} />}
        {unsaved && !editable && <Note tone="warn">{words.stranded}</Note>}
        {file.flaw === 'partial' && !isPage && <Note>{words.partial}</Note>}
        {file.flaw === 'damaged' && writable && !formatted && <Note>{words.damaged}</Note>}
        {isPage && unsaved && <Note>{words.savedShown}</Note>}
        {kindOf(path) === 'markdown' && text.length > LIMITS.viewedMarkdownCharacters && !file.flaw && (
          <Note>{words.unformatted}</Note>
        )}
      </div>
      <Suspense fallback={<Loading />}>
        {formatted ? (
          <Formatted path={path} size={size} text={text} etag={file.etag} />
        ) : (
          <Editor path={path} text={text} readOnly={!editable} onChange={editing.change} />
        )}
      </Suspense>
    </>
  );
}

import { ExternalLink, FileQuestion } from 'lucide-react';
import { type ReactNode, use, useEffect, useRef } from 'react';
import { Link } from 'wouter';
import { isApiError } from '../../client/index.ts';
import { Button } from '../ui/button.tsx';
import { Loading } from '../ui/loading.tsx';
import { Empty } from '../ui/page.tsx';
import { Problem } from '../ui/problem.tsx';
import { FileView } from './file-view.tsx';
import styles from './files.module.css';
import { FolderView } from './folder-view.tsx';
import { Header } from './header.tsx';
import { fileLink } from './links.ts';
import { useListing } from './listing.ts';
import { Past } from './past/past.tsx';
import { usePastWords } from './past/words.ts';
import { isWithin, tidy } from './paths.ts';
import { hrefOf, Root, usePlace } from './place.ts';
import { Trash } from './trash.tsx';
import { Uploads } from './upload/panel.tsx';
import { useFileWords } from './words.ts';

/** The files at `?path=`, or else at `root`, which it does not leave. */
export function FileBrowser({ root }: { root: string }): ReactNode {
  return (
    <Root value={tidy(root)}>
      <Browser />
    </Root>
  );
}

export function Browser(): ReactNode {
  const { path, inTrash, snapshot } = usePlace();
  const box = useRef<HTMLDivElement>(null);
  const shown = useRef(path);
  useEffect(() => {
    // The link that was followed is gone, and the keyboard would start again from the top of the page.
    if (shown.current !== path && document.activeElement === document.body) box.current?.focus();
    shown.current = path;
  }, [path]);
  return (
    <div ref={box} className={styles.browser} tabIndex={-1}>
      <Uploads />
      {inTrash ? (
        <Trash key={path} path={path} />
      ) : snapshot ? (
        <Past key={path} {...{ path, snapshot }} />
      ) : (
        <AtPath key={path} path={path} />
      )}
    </div>
  );
}

function AtPath({ path }: { path: string }): ReactNode {
  const [words, past] = [useFileWords(), usePastWords()];
  const root = use(Root);
  const { data, error, refetch } = useListing(path);
  const failure = isApiError(error, 'unreachable') && data ? null : error;
  const outside = data && root && !isWithin(data.path, root);

  // A file stays on screen whatever happens to it, since its editor may hold unsaved work.
  if (data && !outside && data.type !== 'directory') return <FileView file={data} failure={failure} />;
  if (data && !outside && !failure) return <FolderView folder={data} />;
  const way = (href: string, label: string) => (
    <Button asChild>
      <Link href={href}>{label}</Link>
    </Button>
  );
  return (
    <>
      <Header path={path} />
      {isApiError(failure, 'not_found') ? (
        <Empty
          icon={FileQuestion}
          title={words.missing}
          description={words.missingWhy}
          actions={
            <>
              {way(hrefOf(root ?? '~'), words.toTop)}
              {way(hrefOf(path, { snapshot: 'latest' }), past.earlier)}
            </>
          }
        />
      ) : failure ? (
        <Problem error={failure} onRetry={refetch} />
      ) : outside ? (
        <Empty
          icon={ExternalLink}
          title={words.outside}
          actions={way(`~${fileLink(path)}`, words.openInFiles)}
        />
      ) : (
        <Loading />
      )}
    </>
  );
}

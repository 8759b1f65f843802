import { Download, FileQuestion, History } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { isApiError } from '../../client/index.ts';
import { useCommon } from '../i18n/common.ts';
import { useFormat } from '../i18n/format.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Actions } from '../ui/menu.tsx';
import { Note } from '../ui/note.tsx';
import { Empty } from '../ui/page.tsx';
import { Problem } from '../ui/problem.tsx';
import { useFileActions } from './actions.tsx';
import styles from './files.module.css';
import { Header } from './header.tsx';
import { contentUrl } from './links.ts';
import type { Listing } from './listing.ts';
import { usePastWords } from './past/words.ts';
import { nameOf } from './paths.ts';
import { hrefOf } from './place.ts';
import { Viewer } from './viewer/viewer.tsx';
import { useFileWords } from './words.ts';

export function FileView({ file, failure }: { file: Listing; failure: Error | null }): ReactNode {
  const [words, past, common, format] = [useFileWords(), usePastWords(), useCommon(), useFormat()];
  const [, navigate] = useLocation();
  const { path, type, size, version, writable, modified_ms, area } = file;
  const actions = useFileActions(area, (next) => navigate(hrefOf(next), { replace: true }));
  return (
    <>
      <Header path={path} locked={!writable}>
        <div className="cluster">
          <small>
            {[format.bytes(size), modified_ms > 0 && format.moment(modified_ms)].filter(Boolean).join(' · ')}
          </small>
          {area.kind === 'memory' && (
            <IconButton
              icon={History}
              label={words.history}
              small
              onClick={() => actions.history(path, writable)}
            />
          )}
          {area.has_snapshots && (
            <IconButton
              icon={History}
              label={past.earlier}
              small
              onClick={() => navigate(hrefOf(path, { snapshot: 'latest' }))}
            />
          )}
          {type === 'file' && (
            <Button asChild icon={Download} small>
              <a href={contentUrl(path)} download>
                {common.download}
              </a>
            </Button>
          )}
          <Actions name={nameOf(path)} items={writable ? actions.changes(file) : []} />
        </div>
      </Header>
      {isApiError(failure, 'not_found') ? (
        <Note tone="warn">{words.gone}</Note>
      ) : (
        failure && <Problem error={failure} />
      )}
      <div className={styles.viewer}>
        <div>
          {type === 'file' ? (
            <Viewer {...{ path, size, version, writable }} />
          ) : (
            <Empty icon={FileQuestion} title={words.special} />
          )}
        </div>
      </div>
      {actions.dialog}
    </>
  );
}

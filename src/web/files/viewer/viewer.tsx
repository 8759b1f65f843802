import { lazy, type ReactNode, Suspense } from 'react';
import { Loading } from '../../ui/loading.tsx';
import { Boundary } from '../../ui/problem.tsx';
import { kindOf } from './kinds.ts';
import { Media } from './media.tsx';
import { NoPreview } from './no-preview.tsx';
import { Office } from './office.tsx';
import type { ViewerProps } from './props.ts';
import styles from './viewer.module.css';

export type { ViewerProps };

const Pdf = lazy(() => import('./pdf.tsx'));
const Text = lazy(() => import('./text.tsx'));

/** It fills a box of definite height. */
export function Viewer(props: ViewerProps): ReactNode {
  return (
    <div className={styles.viewer}>
      <Boundary key={props.path}>
        <Suspense fallback={<Loading />}>
          <ByKind {...props} />
        </Suspense>
      </Boundary>
    </div>
  );
}

function ByKind(props: ViewerProps): ReactNode {
  const kind = kindOf(props.path);
  switch (kind) {
    case 'image':
    case 'audio':
    case 'video':
      return <Media key={props.version} kind={kind} {...props} />;
    case 'pdf':
      return <Pdf key={props.version} {...props} />;
    case 'office':
      return <Office key={props.version} {...props} />;
    case 'binary':
      return <NoPreview path={props.path} />;
    default:
      return <Text {...props} />;
  }
}

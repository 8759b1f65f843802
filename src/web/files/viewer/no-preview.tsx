import { Download, FileQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommon } from '../../i18n/common.ts';
import { Button } from '../../ui/button.tsx';
import { Empty } from '../../ui/page.tsx';
import { contentUrl } from '../links.ts';
import { useViewerWords } from './words.ts';

/** `failed` is for a kind of file that usually has one. */
export function NoPreview({ path, failed }: { path: string; failed?: boolean }): ReactNode {
  const words = useViewerWords();
  const common = useCommon();
  return (
    <Empty
      icon={FileQuestion}
      title={words.noPreview}
      description={failed ? words.cannotShow : words.otherKind}
      actions={
        <Button asChild tone="primary" icon={Download}>
          <a href={contentUrl(path)} download>
            {common.download}
          </a>
        </Button>
      }
    />
  );
}

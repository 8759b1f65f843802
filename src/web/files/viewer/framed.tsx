import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { LIMITS } from '../../../core/limits.ts';
import { berth } from '../../api.ts';
import { Loaded } from '../../ui/loaded.tsx';
import { nameOf } from '../paths.ts';
import { extensionOf } from './kinds.ts';
import styles from './viewer.module.css';
import { useViewerWords } from './words.ts';

/** A smaller file has no room for more links than a frame takes. */
const SAFE_BYTES = LIMITS.framedLinks * 'href='.length;

/** An HTML or SVG file. A frame would show a refusal as raw JSON, so a large page is asked for first. */
export function Framed({ path, size, etag }: { path: string; size: number; etag: string }): ReactNode {
  const words = useViewerWords();
  const isHtml = extensionOf(path) !== 'svg';
  const mayBeRefused = isHtml && size > SAFE_BYTES;
  const trial = useQuery({
    queryKey: ['frame', path, etag],
    async queryFn() {
      await (await berth.files.frame(path)).body?.cancel();
      return true;
    },
    enabled: mayBeRefused,
    staleTime: Infinity,
  });
  if (mayBeRefused && !trial.data) {
    return (
      <div className={styles.reading}>
        <Loaded query={trial}>{() => null}</Loaded>
      </div>
    );
  }
  return (
    <>
      <iframe
        className={styles.frame}
        title={nameOf(path)}
        sandbox=""
        src={`/v1/files/frame?${new URLSearchParams({ path })}`}
      />
      {isHtml && <small className={styles.foot}>{words.inert}</small>}
    </>
  );
}

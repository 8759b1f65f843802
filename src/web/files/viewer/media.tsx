import { Music } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { contentUrl } from '../links.ts';
import { nameOf } from '../paths.ts';
import { NoPreview } from './no-preview.tsx';
import type { ViewerProps } from './props.ts';
import styles from './viewer.module.css';

export function Media({
  kind,
  path,
  version,
}: ViewerProps & { kind: 'image' | 'audio' | 'video' }): ReactNode {
  const [failed, setFailed] = useState(false);
  if (failed) return <NoPreview path={path} failed />;
  // A page reuses an image of the same address without asking whether it has changed.
  const source = {
    src: `${contentUrl(path)}&${new URLSearchParams({ version })}`,
    onError: () => setFailed(true),
  };
  const player = { ...source, controls: true, preload: 'metadata', 'aria-label': nameOf(path) };
  return (
    <div className={styles.stage}>
      {kind === 'image' && <img {...source} alt={nameOf(path)} />}
      {kind === 'video' && <video {...player} playsInline />}
      {kind === 'audio' && (
        <>
          <Music />
          <audio {...player} />
        </>
      )}
    </div>
  );
}
